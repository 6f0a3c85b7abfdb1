"""Tell a folder of clean images from one of pairs, by the words in the files' paths."""

import re
from collections import defaultdict
from pathlib import Path

from mrf.errors import InputError

ROLES = {
    "clean": r"clean|gt|ground[-_ ]?truth|truth|mean|sharp|reference|target",
    "capture": r"noisy|real|blurred|blurry|observed|input",
}


def find_files(paths: list[Path], root: Path) -> dict[str, dict[str, str]]:
    """Return each image's name, with the path of its `clean` file and of any `capture`.

    Two files are a pair if their paths under `root` differ only in their extensions and in words
    of `ROLES`. Those are the names of folders, or start or end the name of the file.
    """
    choices = [{p: _marked(p.relative_to(root), each) for p in paths} for each in (False, True)]
    marks = min(choices, key=lambda marks: len({name for name, _ in marks.values()}))
    roles = {role for _, role in marks.values()}
    pairs: dict[str, dict[str | None, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for path, (name, role) in marks.items():
        pairs[name][role].append(path)
    # One photograph called real_estate.jpg does not make a folder of pairs.
    if not (roles == ROLES.keys() or any(pair.keys() >= ROLES.keys() for pair in pairs.values())):
        names = [path.relative_to(root) for path in paths]
        stems = [name.with_suffix("") for name in names]
        distinct = stems if len(set(stems)) == len(paths) else names
        return {n.as_posix(): {"clean": str(p)} for n, p in zip(distinct, paths, strict=True)}
    for pair in pairs.values():
        for role, (first, *more) in pair.items():
            if role is None or pair.keys() != ROLES.keys():
                raise InputError(
                    f"{root} holds pairs of clean and damaged images, but {first} has no partner: "
                    "name the two alike, as in clean/a.png and noisy/a.png, or take it out"
                )
            if more:
                raise InputError(f"{first} and {more[0]} have one partner: take one of them out")
    return {name: {role: str(pair[role][0]) for role in ROLES} for name, pair in pairs.items()}


def _marked(path: Path, everywhere: bool) -> tuple[str, str | None]:
    """Return the path without its extension and the word that gives its role, and that role.

    A folder's word comes first. The file's name keeps its own, unless words go `everywhere`.
    """
    parts = path.with_suffix("").parts
    for end in (len(parts) - 1, len(parts)):
        for role, words in ROLES.items():
            word = re.compile(rf"^({words})($|[-_. ])|[-_. ]({words})$", re.IGNORECASE)
            if any(map(word.search, parts[:end])):
                rest = [
                    word.sub("", p) if everywhere or i < end else p for i, p in enumerate(parts)
                ]
                return "/".join(filter(None, rest)) or "image", role
    return "/".join(parts), None
