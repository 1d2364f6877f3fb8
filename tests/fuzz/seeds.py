"""seeds.py FOLDER: writes each fuzz target's first inputs, and a dictionary of their words."""

import ast
import re
import struct
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def files(*patterns):
    return [path.read_bytes() for pattern in patterns for path in sorted(ROOT.glob(pattern))]


def long_literals(path):
    """The texts that a C++ test holds, with neighbouring literals joined."""
    source = (ROOT / path).read_text()
    literal = r'R"(x?)\((.*?)\)\1"|((?:"(?:[^"\\\n]|\\.)*"\s*)+)'
    texts = [
        raw or ast.literal_eval(f"({plain})") for _, raw, plain in re.findall(literal, source, re.S)
    ]
    return [text for text in texts if len(text) > 40]


def npy(version, kind, fortran, shape, size):
    header = f"{{'descr': '{kind}', 'fortran_order': {fortran}, 'shape': {shape}, }}\n".encode()
    length = struct.pack("<H" if version == 1 else "<I", len(header))
    return b"\x93NUMPY" + bytes([version, 0]) + length + header + bytes(range(size))


def exif(order):
    mark = b"MM" if order == ">" else b"II"
    return b"Exif\0\0" + mark + struct.pack(f"{order}HIHHHIHH", 42, 8, 1, 0x112, 3, 1, 6, 0)


SEEDS = {
    "json": [
        '\ufeff{"a": [1, -2.5e3, true, null,], /* b */ "c\\u00e9": {"d": "\\"//"}, // e\r\n}',
        '{"a": 18446744073709551615}'.encode("utf-16"),
    ],
    "expression": [
        "[2**i for i in range(0, X, 2) if i != 1 for j in L] + list(powers_of_two(1, 0x40))",
        "32 <= X * 8 <= 256 && device.type in ['gpu', \"c\\tpu\"] or not Y",
        "sizeof('fp16') == 2 ? -X // 3 % 5 : ~X << 2 >> 1 & 7 | 1 ^ L[-1]",
        "round_up(ceil_div(X, 3), 4) / R if is_power_of_two(X) else 9223372036854775807 - 1",
        "min(abs(R), floor(R), ceil(1e-3), round(.5), int('7'), float(X), sqrt(X), log2(X))",
        "any(x not in (1, 2) for x in L) and all(L) and pow(len(L), sum(L)) > math.floor(max(L))",
    ],
    "problem": files("tests/fuzz/seeds/problem*", "examples/*.json", "spaces/probes/*.json"),
    "t1": files("tests/fuzz/seeds/t1*"),
    "t4": files("tests/fuzz/seeds/t4*"),
    "results": files("tests/fuzz/seeds/results*"),
    "draft": files("tests/fuzz/seeds/*.cl", "examples/*.cl", "kernels/internal/*.cl"),
    "source": [
        '#include "a.h"\n#if A /* x\n#include "b.h"\n*/\n# include <b.h> /*\n*/\n#else\n#endif\f'
        '#pragma once\n#include "../b.h" // "\f#include "main.cl"\n#define B "/*" \\\n'
    ],
    "npy": [
        npy(1, "<f4", False, (2, 3), 24),
        npy(2, ">i2", True, (2, 1, 2), 8),
        npy(3, "|b1", False, (5,), 5),
        npy(1, "<f8", False, (), 8),
    ],
    "pnm": [
        b"P2\n# grey\n2 2\n15\n0 1\n2 15\n",
        b"P3 1 1 255 1 2 3",
        b"P5 2 1 65535\n\0\1\2\3",
        b"P6\r\n1 2\r\n255\nabcdef",
    ],
    "exif": [exif("<"), exif(">")],
    "weights": [
        "1 2 1\n2 4 2 # middle\n1/16 -2e-1 .5\n",
        '\ufeffsep=;\r\nTitle\r\n"0,5";1,5;\r\n;;\r\n\u22121;2;\r\n',
        "np.array([[1., 2.],\n       [3., 4.]]) / 16",
        "[1 2; 3 4]",
        "1\t2\n3\t4\n".encode("utf-16"),
    ],
    "replay": [
        "block_x,staging,time_ms,status\n32,local,1.25,ok\n64,local,,build_failed\n",
        '\ufeffsep=;\r\nTitle\r\n# a\r\n"Block X";On;Time\r\n1;TRUE;"1,5"\r\n\r\n2;FALSE;2e-1\r\n',
    ],
    "board": [*files("spaces/boards/*.json"), '{"like": "arria10", "name": "Mine"}'],
    "report": long_literals("tests/fpga/report_test.cpp"),
}


def main():
    for target, seeds in SEEDS.items():
        folder = Path(sys.argv[1]) / target
        folder.mkdir(parents=True, exist_ok=True)
        words = {b"0", b"-1", b"65536", b"2147483648", b"9223372036854775807", b"1e308", b"nan"}
        for index, seed in enumerate(seeds):
            data = seed.encode() if isinstance(seed, str) else seed
            (folder / f"seed-{index}").write_bytes(data)
            words.update(re.findall(rb"[A-Za-z_]\w{2,30}", data))
        folder.with_suffix(".dict").write_bytes(b"".join(b'"%s"\n' % w for w in sorted(words)))


if __name__ == "__main__":
    main()
