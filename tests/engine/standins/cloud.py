"""Everything that exists, in one JSON file, with a log of writes and faults to come."""

import json
from contextlib import contextmanager


class RefusedError(Exception):
    pass


class Cloud:
    def __init__(self, path):
        data = json.loads(path.read_text()) if path.exists() else {}
        self.resources = data.get("resources", {})  # by ID in lower case: kind and properties
        self.log = data.get("log", [])  # verb, kind, name
        self.faults = data.get("faults", [])  # verb, kind, message; each strikes once
        self.late_faults = data.get("late_faults", [])  # kinds: the next write of one is accepted, and then fails

    def get(self, id_):
        return self.resources.get(id_.lower(), {}).get("properties")

    def all(self, kind):
        return [each["properties"] for each in self.resources.values() if each["kind"] == kind]

    def strike(self, verb, kind):
        if fault := next((each for each in self.faults if each[:2] == [verb, kind]), None):
            self.faults.remove(fault)
            raise RefusedError(fault[2])

    def write(self, verb, kind, id_, properties=None):
        self.strike(verb, kind)
        if properties and kind in self.late_faults:
            self.late_faults.remove(kind)
            properties["provisioningState"] = "Failed"
        self.log.append([verb, kind, id_.rpartition("/")[2]])
        if properties is None:
            self.resources = {key: each for key, each in self.resources.items() if not is_within(key, id_)}
        else:
            self.resources[id_.lower()] = {"kind": kind, "properties": properties}


def is_within(id_, parent):
    return f"{id_}/".lower().startswith(f"{parent}/".lower())


@contextmanager
def opened(path):
    cloud = Cloud(path)
    try:
        yield cloud
    finally:
        path.write_text(json.dumps(vars(cloud)))


def at(value, dotted):
    for key in dotted.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value
