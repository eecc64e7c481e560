"""h5py 2 returns the string type that was stored, has `.value`, and creates a file by default."""
import warnings

import h5py

warnings.simplefilter("ignore")
with h5py.File("weights.h5") as file:
    file.attrs["backend"] = b"tensorflow"
    file.attrs["title"] = "caf\u00e9"
    file.attrs["layer_names"] = [b"dense_1", b"dense_2"]
    file["kernel"] = [1.5, 2.5]
    file["label"] = "cat"
    file.create_dataset("words", (2,), h5py.special_dtype(vlen=str))[:] = ["a", "b"]
with h5py.File("weights.h5", "r") as file:
    print(file.attrs["backend"].decode(), ascii(file.attrs.get("title")), file.attrs.get("missing", 0))
    print([name.decode() for name in file.attrs["layer_names"]])
    print(file["kernel"].value, repr(file["label"].value), file["words"][:].tolist(), list(file["words"]))
