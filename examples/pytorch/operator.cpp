// The half that knows PyTorch. It defines torch.ops.eigen_example.row_norms.
#include <ATen/DLConvertor.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

#include <memory>

#include "row_norms.h"

namespace {

auto share(const at::Tensor& tensor) {
  const auto release = [](DLManagedTensor* shared) { shared->deleter(shared); };
  return std::unique_ptr<DLManagedTensor, decltype(release)>(at::toDLPack(tensor), release);
}

// An Eigen::GpuError is a std::runtime_error, so Python sees a RuntimeError with the whole report.
at::Tensor rowNormsOperator(const at::Tensor& table, const at::Tensor& rows) {
  TORCH_CHECK(table.is_cuda(), "the table must be on a GPU");
  at::Tensor norms = table.new_empty({rows.numel()});
  rowNorms(c10::cuda::getCurrentCUDAStream(table.get_device()).stream(), share(table)->dl_tensor,
           share(rows)->dl_tensor, share(norms)->dl_tensor);
  return norms;
}

}  // namespace

TORCH_LIBRARY(eigen_example, library) {
  throwGpuErrors();
  library.def("row_norms(Tensor table, Tensor rows) -> Tensor", &rowNormsOperator);
}
