// The extension's two halves meet in DLPack's types, so nvcc never reads the rest of PyTorch.
#pragma once

#if __has_include(<ATen/dlpack.h>)
#include <ATen/dlpack.h>
#else
#include <dlpack/dlpack.h>
#endif

// norms[i] is the length of row rows[i] of the table. It runs on `stream`, which is on the table's GPU, and waits.
void rowNorms(void* stream, const DLTensor& table, const DLTensor& rows, const DLTensor& norms);

// Makes every failure in this process a C++ exception.
void throwGpuErrors();
