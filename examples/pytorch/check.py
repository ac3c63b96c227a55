"""Builds the extension, and checks it against PyTorch on an NVIDIA GPU."""

import argparse
from pathlib import Path

import torch
from torch.utils import cpp_extension

HERE = Path(__file__).resolve().parent


def build(eigen: Path) -> None:
    cpp_extension.load(
        name="eigen_example",
        sources=[str(HERE / "operator.cpp"), str(HERE / "row_norms.cu")],
        extra_include_paths=[str(HERE.parent.parent / "Eigen-contrib"), str(eigen)],
        # PyTorch hides the operators of CUDA's 16-bit types, which Eigen uses.
        extra_cuda_cflags=[
            "-U__CUDA_NO_HALF_OPERATORS__",
            "-U__CUDA_NO_HALF_CONVERSIONS__",
            "-U__CUDA_NO_HALF2_OPERATORS__",
            "-U__CUDA_NO_BFLOAT16_CONVERSIONS__",
        ],
        is_python_module=False,
    )


def expect_agreement(table: torch.Tensor, rows: torch.Tensor) -> None:
    torch.testing.assert_close(torch.ops.eigen_example.row_norms(table, rows), table[rows].norm(dim=1))


def expect_error(words: str, table: torch.Tensor, rows: torch.Tensor) -> None:
    try:
        torch.ops.eigen_example.row_norms(table, rows)
    except RuntimeError as error:
        if words not in str(error):
            raise
        print(error)
    else:
        raise SystemExit(f"no error said: {words}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--eigen", type=Path, default=Path("/usr/include/eigen3"), help="the folder of Eigen's headers")
    eigen = parser.parse_args().eigen.resolve()
    if not (eigen / "Eigen" / "Core").is_file():
        parser.error(f"Eigen is not in {eigen}")
    if not torch.cuda.is_available():
        raise SystemExit("PyTorch sees no GPU.")
    build(eigen)

    table = torch.randn(4096, 4096, device="cuda")
    rows = torch.tensor([4095, 0, 7], device="cuda")
    expect_agreement(table, rows)

    # On any other stream, the operator would read the product before it is written.
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        expect_agreement(table @ table @ table, rows)

    expect_error("holds float64, but float32", table.double(), rows)
    expect_error("has rank 1, but rank 2", table[0], rows)
    expect_error("is on the CPU", table, rows.cpu())
    expect_error("make it contiguous", table[:, ::2], rows)
    expect_error("device assertion failed", table, rows + 1)

    expect_agreement(table + 1, rows)
    print("The results agree, and PyTorch still works.")


if __name__ == "__main__":
    main()
