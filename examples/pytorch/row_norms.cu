// The half that knows Eigen.
#include "row_norms.h"
// After DLPack's header.
#include <contrib/Eigen/DLPack>

void rowNorms(void* stream, const DLTensor& table, const DLTensor& rows, const DLTensor& norms) {
  using Eigen::contrib::fromDLPack;
  const auto handle = static_cast<gpuStream_t>(stream);
  const Eigen::GpuStreamDevice borrowed(&handle, table.device.device_id);
  const Eigen::GpuDevice gpu(&borrowed);

  const auto x = fromDLPack<const Eigen::Tensor<float, 2, Eigen::RowMajor>>(gpu, table);
  const auto i = fromDLPack<const Eigen::Tensor<std::int64_t, 1, Eigen::RowMajor>>(gpu, rows);
  auto y = fromDLPack<Eigen::Tensor<float, 1, Eigen::RowMajor>>(gpu, norms);
  y.device(gpu) = Eigen::contrib::gather(x, i, 0).square().sum(Eigen::array<int, 1>{1}).sqrt();
  gpu.synchronize();  // a row that the table lacks fails a device assertion, which surfaces here
}

void throwGpuErrors() {
  Eigen::setGpuErrorHandler([](const Eigen::GpuError& error) { throw error; });
}
