"""Importing the package from one file of compiled modules, which the installer makes.

Python's search for each of a hook's 50 small modules takes longer than running them does. A
checkout has no such file, and neither has another version of Python; both import as usual.
"""

import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
else:
    ModuleSpec = type(__spec__)  # importing importlib takes a millisecond

# Compiled code holds for a minor version, but not from one of its previews to the next.
NAME = f"modules-{sys.implementation.cache_tag}-{sys.hexversion & 0xFF:x}.pack"
_HEAD = 4  # bytes, which give the size of the index


def write(folder: str, final_folder: str) -> None:
    """Pack a copy of the package. Tracebacks name the folder that the copy will be moved to."""
    index, body = {}, bytearray()
    for at, _, names in os.walk(folder):
        for path in (os.path.join(at, name) for name in names if name.endswith(".py")):
            file = path.removeprefix(folder)
            with open(path, "rb") as source:
                code = marshal.dumps(compile(source.read(), final_folder + file, "exec"))
            name = __package__ + file[:-3].replace(os.sep, ".").removesuffix(".__init__")
            index[name] = file, len(body), len(code)
            body += code
    listed = marshal.dumps(index)
    with open(os.path.join(folder, NAME), "wb") as pack:
        pack.write(len(listed).to_bytes(_HEAD) + listed + body)


def use(folder: str) -> None:
    try:
        sys.meta_path.insert(0, _Importer(folder))
    except FileNotFoundError:
        pass


class _Importer:
    def __init__(self, folder: str) -> None:
        self.folder, self.path = folder, os.path.join(folder, NAME)
        with open(self.path, "rb", 0) as pack:
            self.index = marshal.loads(pack.read(int.from_bytes(pack.read(_HEAD))))
            self.body = pack.tell()

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name not in self.index:
            return None
        file = self.folder + self.index[name][0]
        spec = ModuleSpec(name, self, origin=file)  # type: ignore[arg-type]
        if file.endswith("__init__.py"):
            spec.submodule_search_locations = [file.rpartition(os.sep)[0]]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: object) -> None:
        names = vars(module)
        _, start, size = self.index[names["__name__"]]
        with open(self.path, "rb", 0) as pack:  # anew, since threads may import at once
            pack.seek(self.body + start)
            code = marshal.loads(pack.read(size))
        names["__file__"] = names["__spec__"].origin
        exec(code, names)
