"""Saves one array, 0 to 23 in the shape [2, 3, 4], in each of the ways that NumPy can."""

from pathlib import Path

import numpy as np


def main() -> None:
    folder = Path(__file__).resolve().parent.parent / "arrays"
    folder.mkdir(exist_ok=True)
    array = np.arange(24, dtype="float32").reshape(2, 3, 4)
    np.save(folder / "plain.npy", array)
    np.save(folder / "fortran.npy", np.asfortranarray(array))
    np.save(folder / "big-endian.npy", array.astype(">f4"))
    for version in (2, 3):
        with (folder / f"version-{version}.npy").open("wb") as file:
            np.lib.format.write_array(file, array, (version, 0))
    np.savez(folder / "stored.npz", x=array)
    np.savez_compressed(folder / "compressed.npz", x=array)


if __name__ == "__main__":
    main()
