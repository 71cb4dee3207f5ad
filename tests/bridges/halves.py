"""What the bridges make of an inline project."""


def routes(project, files):
    """Each route as "METHOD path"."""
    return {
        f"{each['method']} {each['path']}"
        for each in project.write(files).data("trace_across_languages")["routes"]
    }


def calls(project, files):
    """Each request as "METHOD path", or by its status where that is external or dynamic."""
    found = project.write(files).data("trace_across_languages")["calls"]
    return [
        each["status"] if each["status"] in ("external", "dynamic") else f"{each['method']} {each['path']}"
        for each in found
    ]
