"""The FastRPC files and the simulator's runner, against stand-ins for the Hexagon SDK."""

import json
import shlex
import subprocess
from random import Random

import pytest

from hqcgen.hqc import model
from hqcgen.hqc.scheme import Scheme
from hqcgen.runners.hexagon_sim import HexagonSim
from hqcgen.runners.qemu import Qemu
from hqcgen.toolchain.object_files import read_object
from hqcgen.toolchain.tools import ZIG_FOLDER, zig
from support import ROOT, assert_one_line_error, hqcgen_command, output_of

PROGRAMS = ROOT / "tests/programs"
CC = [
    str(ZIG_FOLDER / "zig"),
    "cc",
    "-target",
    "hexagon-linux-musl",
    "-mcpu=hexagonv67",
    "-O2",
    "-g0",
]
QEMU = ["qemu-hexagon", "-cpu", "v67"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fastrpc")
    assert (
        hqcgen_command("build", "--target", "hvx", "--level", 1, "--fastrpc", "--out", folder).returncode == 0
    )
    return folder


def on_the_fake_phone(built, main, program):
    wraps = ["-Dmemcpy=copy_and_spoil", "-Dfree=free_if_wiped"]
    includes = ["-Wall", "-Wextra", "-Werror", f"-I{built}/include", f"-I{PROGRAMS}/sdk"]
    output_of(*CC, *includes, *wraps, "-c", built / "share/hqc/fastrpc/dsp.c", "-o", f"{program}.o")
    output_of(
        *CC, *includes, main, PROGRAMS / "fake_phone.c", f"{program}.o", built / "lib/libhqc.a", "-o", program
    )
    return [*QEMU, program]


def test_the_host_example_decapsulates_a_batch_that_changes_under_it(built, tmp_path):
    scheme, random = Scheme("5.1", 1), Random(0)
    pk, sk = model.keypair(scheme, random.randbytes(32))
    cts = [model.encaps(scheme, pk, random.randbytes(32))[0] for _ in range(17)] + [random.randbytes(4433)]
    command = [*on_the_fake_phone(built, built / "share/hqc/fastrpc/host.c", tmp_path / "host"), "sk", "cts"]
    (tmp_path / "sk").write_bytes(sk)
    (tmp_path / "cts").write_bytes(b"".join(cts))
    assert subprocess.check_output(command, cwd=tmp_path) == b"".join(
        model.decaps(scheme, ct, sk) for ct in cts
    )

    (tmp_path / "cts").write_bytes(cts[0][:-1])
    short = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert (short.returncode, short.stdout) == (1, b"")


def test_the_dsp_side_decodes_and_refuses_wrong_lengths(built, tmp_path):
    output_of(*on_the_fake_phone(built, PROGRAMS / "offload_lengths.c", tmp_path / "lengths"))


def test_the_library_links_into_a_shared_object_that_needs_only_randomness(built, tmp_path):
    zig(
        "ld.lld",
        ["-shared", "-z", "text", "--whole-archive", built / "lib/libhqc.a", "-o", "hqc.so"],
        tmp_path,
    )
    assert read_object(tmp_path / "hqc.so").undefined == {"hqc_randombytes"}


def test_fastrpc_is_only_for_hexagon(tmp_path):
    assert_one_line_error(
        hqcgen_command("build", "--target", "neon", "--fastrpc", "--out", tmp_path), "--target hvx"
    )


@pytest.mark.full
def test_the_simulator_runner_reports_what_a_call_adds(backend, tmp_path, monkeypatch):
    programs = tmp_path / "tools/HEXAGON_Tools/8.8.06/Tools/bin"
    programs.mkdir(parents=True)
    scripts = {
        "hexagon-clang": f'shift 3; exec {shlex.join(CC)} "$@"',
        "hexagon-sim": f"""n=$({shlex.join(QEMU)} -singlestep -d exec,nochain "$2" 2>&1 | wc -l)
            echo Total: Insns=$n Pcycles=$((3 * n))""",
    }
    for name, script in scripts.items():
        (programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (programs / name).chmod(0o755)
    monkeypatch.setenv("HEXAGON_SDK_ROOT", str(tmp_path))

    b = backend("hvx")
    calls = [b.call("rs_decode", {"symbols": bytes(range(46))}), b.call("keypair", {}, randomness=bytes(32))]
    assert [r.outputs for r in HexagonSim().run(b.harness, calls)] == [r.outputs for r in b.run(calls)]
    packets = Qemu().costs(b.harness, calls, 1)
    assert HexagonSim().costs(b.harness, calls, 1) == pytest.approx(
        [3 * count for count in packets], rel=0.05
    )
    tuned = hqcgen_command(
        "tune",
        "rs_encode",
        "--target",
        "hvx",
        "--level",
        1,
        "--runner",
        "hexagon-sim",
        "--trials",
        1,
        "--out",
        tmp_path / "out",
    )
    assert tuned.returncode == 0, tuned.stderr
    assert json.loads(hqcgen_command("status", tmp_path / "out", "--json").stdout)[0]["unit"] == "Pcycles"


def test_a_missing_sdk_gets_one_line(library):
    assert_one_line_error(
        hqcgen_command("bench", library("hvx").folder, "--runner", "hexagon-sim", HEXAGON_SDK_ROOT=""),
        "HEXAGON_SDK_ROOT",
    )
