"""A drawing as part of the page: its lines named by model, and each point with its exact value."""

import re
from xml.etree import ElementTree

from reprorec.report.drawing import Drawing
from reprorec.report.exhibits import Cell, Chart


def _localise(root: ElementTree.Element, prefix: str, chart: Chart) -> None:
    """Drop the namespaces, and keep ids apart from those of the page's other figures."""
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        attributes = {name.rpartition("}")[2]: value for name, value in element.items()}
        name = attributes.pop("id", "")
        if name and element.tag != "g":
            attributes["id"] = prefix + name
        for link in attributes.keys() & {"href", "clip-path"}:
            attributes[link] = attributes[link].replace("#", f"#{prefix}")
        if name.startswith("key-published"):
            attributes["class"] = "published"
        elif found := re.match(r"(line|key)-(\d+)", name):
            line = chart.lines[int(found[2])]
            attributes["data-model"] = line.model
            attributes["class"] = "key" if found[1] == "key" else "published" * line.published
        for number in attributes.keys() & {"d", "x", "y"}:
            attributes[number] = re.sub(r"(\.\d\d)\d+|\s+(?=\s)", r"\1", attributes[number])
        element.attrib, element.tail = attributes, None
        element.text = element.text if element.tag == "text" else None


def inline(chart: Chart, drawing: Drawing, prefix: str) -> str:
    root = ElementTree.fromstring(drawing.svg)
    _localise(root, prefix, chart)
    for part in list(root):
        if part.tag == "metadata" or part.find("style") is not None:
            root.remove(part)
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img", "tabindex": "0"}
    root.set("aria-label", f"{chart.title}. {chart.y} against {chart.x}. {chart.finding}")
    for line, places in zip(chart.lines, drawing.places, strict=True):
        if not places:
            continue
        kind = {"class": "points" + " published" * line.published, "data-model": line.model}
        group = ElementTree.SubElement(root, "g", kind)
        label = line.label + ", published" * line.published
        for point, (x, y) in zip(line.points, places, strict=True):
            value = Cell(point.y.mean, chart.form, point.y.half)
            spot = ElementTree.SubElement(group, "circle", cx=f"{x:.1f}", cy=f"{y:.1f}", r="3")
            text = f"{label}\n{point.where}\n{value.text} {value.interval}"
            ElementTree.SubElement(spot, "title").text = text.strip()
    return ElementTree.tostring(root, "unicode")
