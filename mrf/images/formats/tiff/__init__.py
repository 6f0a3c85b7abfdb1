"""TIFF, with the stacks and calibration of ImageJ and OME."""
