"""Small ELK graphs, written briefly."""


def node(name, *children, **more):
    box = {"children": list(children)} if children else {"width": 100, "height": 60}
    return {"id": name, **box, **more}


def pair(name, **more):
    return node(name, node(f"{name}.A"), node(f"{name}.B"), **more)


def graph(children, edges=""):
    """`edges` reads "a>b c-d": an arc, then an undirected edge. They are e0, e1 and so on."""
    listed = []
    for number, text in enumerate(edges.split()):
        source, target = text.replace("-", ">").split(">")
        undirected = {"traceeval": {"directed": False}} if "-" in text else {}
        listed.append({"id": f"e{number}", "sources": [source], "targets": [target], **undirected})
    nodes = [node(child) if isinstance(child, str) else child for child in children]
    return {"id": "root", "children": nodes, "edges": listed}


def places(parent, x=0, y=0):
    """The world position of each node, by id."""
    found = {}
    for child in parent.get("children", []):
        found[child["id"]] = at = (x + child["x"], y + child["y"])
        found |= places(child, *at)
    return found


def downwards(laid_out, *names):
    """Whether the nodes stand in one column, in this order from the top."""
    xs, ys = zip(*(places(laid_out)[name] for name in names), strict=True)
    return len(set(xs)) == 1 and list(ys) == sorted(set(ys))


def points(edge):
    [section] = edge["sections"]
    return [(p["x"], p["y"]) for p in (section["startPoint"], *section["bendPoints"], section["endPoint"])]
