def f(x):
    if x == "raise":
        raise ValueError(x)
    return {"echo": x, "stamp": 7}
