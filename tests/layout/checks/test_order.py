from tests.layout.graphs import changed, failures, node, root

WITNESS = root(
    node("L", 0, 0, 100, 200, children=[node("LA", 0, 10), node("LB", 0, 100)]),
    node("R", 200, 0, 100, 200, children=[node("RA", 0, 100), node("RB", 0, 10)]),
)
ABOVE = [["LA", "LB"], ["RB", "RA"]]


def test_a_mirrored_arrangement_fails():
    mirrored = changed(WITNESS, LA={"y": 100}, LB={"y": 10}, RA={"y": 10}, RB={"y": 100})
    assert failures(WITNESS, above=ABOVE) == {}
    assert failures(WITNESS, mirrored, above=ABOVE)["layout-order"] == [
        "LA is not above LB: their centres are at y 110 and 20",
        "RB is not above RA: their centres are at y 110 and 20",
    ]


def test_order_is_strict_and_by_world_centre():
    assert "layout-order" in failures(WITNESS, above=[["LA", "RB"]])
    assert failures(changed(WITNESS, R={"y": 1}), above=[["LA", "RB"]]) == {}
    assert failures(changed(WITNESS, RB={"y": 5, "height": 40}), above=[["LA", "RB"]]) == {}


def test_a_block_is_ordered_by_the_centre_of_its_bounding_box():
    assert failures(WITNESS, above=[["RB", ["LA", "LB"], "RA"]]) == {}
    assert "layout-order" in failures(WITNESS, above=[[["LA", "LB"], "RB"]])
