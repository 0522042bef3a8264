#!/usr/bin/env python3
"""Refuses the includes that the compiler would let through.

Usage: check-includes.py SOURCE-FOLDER

A module is why-x.c with why-x.h and why-x-private.h. Neither modules nor folders may include each
other in a cycle. A private header is for its own folder alone. An include holds no path, as that
would get around the list in src/meson.build of the folders that each may see.
"""
import graphlib
import re
import sys
from collections import defaultdict
from pathlib import Path

INCLUDE = re.compile(r'^\s*#\s*include\s*(?:"([^"]+)"|<([^>]*(?:\.\./|why-)[^>]*)>)', re.MULTILINE)

# From a module or folder to those that it includes, each with a file that does so.
Graph = dict[str, dict[str, str]]


def module_of(file: Path) -> str:
    return str(file.with_name(file.stem.removesuffix('-private')))


def take_cycles(graph: Graph) -> list[str]:
    """Describes cycles, and breaks each to find the next."""
    faults: list[str] = []
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
            return faults
        except graphlib.CycleError as error:
            cycle = error.args[1][::-1]
            links = [graph[user][used] for user, used in zip(cycle, cycle[1:])]
            faults.append(f'A cycle through {" -> ".join(cycle)}:\n  ' + '\n  '.join(links))
            del graph[cycle[0]][cycle[1]]


def find_faults(root: Path) -> list[str]:
    files = sorted(file.relative_to(root) for file in root.rglob('*.[ch]'))
    headers: dict[str, Path] = {}
    faults = [f'{file}: {headers[file.name]} has the same name.' for file in files
              if file.suffix == '.h' and headers.setdefault(file.name, file) != file]
    modules: Graph = defaultdict(dict)
    folders: Graph = defaultdict(dict)
    for file in files:
        for quoted, bracketed in INCLUDE.findall((root / file).read_text(encoding='utf-8')):
            name = quoted or bracketed
            if '/' in name:
                faults.append(f'{file}: include {name} by its name alone.')
            elif header := headers.get(name):
                link = f'{file} includes {name}'
                if name.endswith('-private.h') and file.parent != header.parent:
                    faults.append(f'{link}, which is private to {header.parent}.')
                if module_of(file) != module_of(header):
                    modules[module_of(file)][module_of(header)] = link
                if file.parent != header.parent:
                    folders[str(file.parent)][str(header.parent)] = link
    return faults + take_cycles(modules) + take_cycles(folders)


if __name__ == '__main__':
    sys.exit('\n'.join(find_faults(Path(sys.argv[1]))) or None)
