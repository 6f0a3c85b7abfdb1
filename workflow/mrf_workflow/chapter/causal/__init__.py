"""The MCGSM on whole images."""
