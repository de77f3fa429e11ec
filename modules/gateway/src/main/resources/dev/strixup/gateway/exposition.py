"""Prometheus' text format."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

COMMENT = re.compile(r"# (HELP|TYPE) (\S+).*")
SAMPLE = re.compile(r"([\w:]+)(?:\{(.*)\})?( .*)")
LABEL = re.compile(r'(\w+)="((?:[^"\\]|\\.)*)"')
PART_OF_A_FAMILY = re.compile(r"_(bucket|sum|count)$")


@dataclass
class Family:
    """One metric's lines, which must stand together."""

    comments: dict[str, str] = field(default_factory=dict)
    values: dict[str, str] = field(default_factory=dict)

    def lines(self) -> list[str]:
        return [*self.comments.values(), *(series + it for series, it in self.values.items())]


def merged(pages: list[tuple[dict[str, str], str]]) -> str:
    """Several servers' pages as one. The labels that come with each tell the servers apart."""
    families = defaultdict[str, Family](Family)
    for labels, page in pages:
        current = ""
        for line in page.split("\n"):
            if comment := COMMENT.fullmatch(line):
                current = comment[2]
                families[current].comments.setdefault(comment[1], line)
            elif sample := SAMPLE.fullmatch(line):
                name, own, value = sample.groups("")
                family = current if PART_OF_A_FAMILY.sub("", name) == current else name
                families[family].values[f"{name}{{{joined(labels, own)}}}"] = value
    return "".join(f"{line}\n" for family in families.values() for line in family.lines())


def joined(labels: dict[str, str], own: str) -> str:
    """A server's own label of the same name is renamed, as Prometheus would rename it."""
    theirs = dict(LABEL.findall(own))
    for name in labels.keys() & theirs.keys():
        new_name = name
        while new_name in theirs:
            new_name = f"exported_{new_name}"
        theirs[new_name] = theirs.pop(name)
    return ",".join([pairs(labels), *(f'{name}="{it}"' for name, it in sorted(theirs.items()))])


def pairs(labels: dict[str, str]) -> str:
    return ",".join(f'{label}="{escaped(text)}"' for label, text in labels.items())


def escaped(value: str) -> str:
    return value.replace("\\", r"\\").replace('"', r"\"").replace("\n", r"\n")
