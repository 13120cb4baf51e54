"""Applies the lines that -vv prints to a value, as a reader would. It shares no code with the package."""

import ast
import copy
import re

STRING = r'"(?:[^"\\]|\\.)*"'
NAME = r"'(?:[^'\\]|\\.)*'"
STEP = re.compile(rf"\$|\.(\w+)|\[({NAME}|\d+)\]|\[\?@\.id==({NAME}|-?\d+)\]")
WORDS = {"null": "None", "true": "True", "false": "False"}


def literal(text):
    return ast.literal_eval(re.sub(rf"{STRING}|null|true|false", lambda m: WORDS.get(m[0], m[0]), text))


def name(text):
    value = ast.literal_eval(text)
    # A path writes a character beyond U+FFFF as JSON does, in two halves.
    halves = isinstance(value, str) and "\\ud" in text
    return value.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass") if halves else value


def sides(text):
    return map(literal, re.fullmatch(rf'((?:{STRING}|[^"])*?) -> (.*)', text).groups())


def entries(lines):
    """Each line that is not indented, with those under it."""
    found = []
    for line in lines:
        if line.startswith("  -> "):
            found[-1][0] += line[1:]
        elif line.startswith("  "):
            found[-1][1].append(line[2:])
        else:
            found.append([line, []])
    return found


def spliced(old, splices):
    for start, gone, come in sorted(splices, key=lambda splice: splice[0], reverse=True):
        assert old[start : start + len(gone)] == gone
        old = old[:start] + come + old[start + len(gone) :]
    return old


def excerpt(text):
    start, rest = re.fullmatch(r"from character ([\d,]+): (.*)", text).groups()
    return int(start.replace(",", "")), *sides(rest)


def patched_lines(text, heading, body):
    lines = text.removesuffix("\n").split("\n") if text else []
    is_open = bool(text) and not text.endswith("\n")
    hunks, within = [], {}
    for line in "\n".join(body).replace('\n  -> "', '\0 -> "').split("\n"):
        if long := re.fullmatch(r"@@ line (\d+), (.*)", line):
            within.setdefault(int(long[1]) - 1, []).append(excerpt(long[2].replace("\0", "")))
        elif line.startswith("@@"):
            hunks.append((int(line.split()[-1]) - 1, [], []))
        elif line.endswith(": no newline at the end") and line[0] == "\\":
            is_open = "after" in line
        elif not line.startswith(("\\", "  \\ code points")):
            content = line[1:]
            if heading.endswith("escapes"):
                content = content.encode("latin-1", "backslashreplace").decode("unicode_escape")
            for side, marks in zip(hunks[-1][1:], (" -", " +"), strict=True):
                side += [content] if line[0] in marks else []
    hunks += [(at, [lines[at]], [spliced(lines[at], splices)]) for at, splices in within.items()]
    text = "".join(line + "\n" for line in spliced(lines, hunks))
    return text[:-1] if is_open else text


def patched(value, lines):
    root = [copy.deepcopy(value)]
    changes, removals, orders, additions, excerpts = [], [], [], [], {}

    def read(lines, holder, key):
        for line, body in entries(lines):
            parent, at, position = holder, key, 0
            while step := STEP.match(line, position):
                position = step.end()
                if step[0] != "$":
                    parent = parent[at]
                    at = step[1] or name(step[2] or step[3])
                    if step[3]:
                        at = next((i for i, one in enumerate(parent) if one["id"] == at), None)
            says = line[position:].lstrip()
            if says.startswith("added these lines"):
                additions.append((parent, at, patched_lines("", says, body)))
            elif added := re.fullmatch(r"added (.*?)(?: at index (\d+))?", says):
                additions.append((parent, int(added[2]) if added[2] else at, literal(added[1])))
            elif says.startswith("removed"):
                if says.startswith("removed these lines"):
                    assert patched_lines(parent[at], says, body) == ""
                else:
                    assert literal(says.removeprefix("removed ")) == parent[at]
                removals.append((parent, at))
            elif says.startswith("reordered"):
                orders.append((parent[at], *sides(says.removeprefix("reordered "))))
            elif re.match(r"[\d,]+ items? -> ", says):
                read(body, parent, at)
            elif says.startswith("lines differ"):
                changes.append((parent, at, patched_lines(parent[at], says, body)))
            elif says.startswith("from character"):
                excerpts.setdefault((id(parent), at), (parent, at, []))[2].append(excerpt(says))
            else:
                old, new = sides(says)
                assert old == parent[at]
                changes.append((parent, at, new))

    read(lines, root, 0)
    changes += [(parent, at, spliced(parent[at], splices)) for parent, at, splices in excerpts.values()]
    for parent, at, new in changes:
        parent[at] = new
    for parent, at in sorted(removals, key=lambda one: -one[1] if isinstance(one[0], list) else 0):
        del parent[at]
    for members, old, new in orders:
        by_id = {member["id"]: member for member in members}
        members[:] = [by_id[one] for one in spliced(list(by_id), [(list(by_id).index(old[0]), old, new)])]
    for parent, at, new in sorted(additions, key=lambda one: one[1] if isinstance(one[0], list) else 0):
        if isinstance(parent, list):
            parent.insert(at, new)
        else:
            parent[at] = new
    return root[0]
