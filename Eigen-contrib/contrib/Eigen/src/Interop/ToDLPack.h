// Hands a tensor to another library.
#pragma once

#include <optional>

#include "../Containers/GpuTensor.h"
#include "../Runtime/Vendor/DLPackDevices.h"
#include "DLPackTypes.h"

namespace Eigen {
namespace internal::gpu {

// All that a DLManagedTensor points to.
template <typename T, int Rank, int Layout>
struct Exported {
  DLManagedTensor managed{};
  std::array<std::int64_t, static_cast<std::size_t>(Rank)> shape{}, strides{};
  std::optional<contrib::GpuTensor<T, Rank, Layout>> owner;
};

// An empty tensor has no memory to ask about, and counts as being on the device's GPU.
inline bool findPlace(const GpuDevice& device, const void* data, bool empty, DLDevice& place) {
  return onStreamOf(device, [&](Context& context) {
    PointerInfo memory{MemoryKind::Device, context.device().index()};
    if (!empty) {
      memory = {};
      if (data != nullptr && !EIGEN_GPU_TRY(gpuGetPointerInfo(&memory, data))) return false;
    }
    const DLDeviceType type = deviceTypeOf(memory.kind);
    place = {type, type == deviceTypeOf(MemoryKind::Device) ? memory.device : 0};
    return memory.kind != MemoryKind::Unknown ||
           reportViolation("the tensor given to toDLPack is not in device, managed or pinned memory");
  });
}

template <typename T, int Rank, int Layout>
Exported<T, Rank, Layout>* describeForExport(const GpuDevice& device, T* data, const Shape<Rank>& shape) {
  using Record = Exported<T, Rank, Layout>;
  ShapeCheck check;
  if (!check.requireValid(shape, "the tensor given to toDLPack") && !reportViolation(check.cause())) return nullptr;
  DLDevice place{};
  if (!findPlace(device, data, countElements(shape) == 0, place)) return nullptr;

  auto* exported = new Record;
  const Shape<Rank> strides = stridesOf<Tensor<T, Rank, Layout>>(shape);
  std::copy(shape.begin(), shape.end(), exported->shape.begin());
  std::copy(strides.begin(), strides.end(), exported->strides.begin());
  exported->managed = {{data, place, Rank, dataTypeOf<T>(), exported->shape.data(), exported->strides.data(), 0},
                       exported,
                       [](DLManagedTensor* self) { delete static_cast<Record*>(self->manager_ctx); }};
  return exported;
}

}  // namespace internal::gpu

namespace contrib {

/// Lends the memory, which must outlive the result. It does not wait for the work that writes the tensor. The receiver
/// calls the result's deleter, once. The result is null after a failure, which has been reported.
/// @ingroup dlpack
template <typename T, int Rank, int Options, typename IndexType, int Alignment>
[[nodiscard]] DLManagedTensor* toDLPack(const GpuDevice& device,
                                        const TensorMap<Tensor<T, Rank, Options, IndexType>, Alignment>& view,
                                        internal::gpu::Caller caller = internal::gpu::Caller()) {
  const internal::gpu::InStatement statement(caller);
  using namespace internal::gpu;
  static_assert(!std::is_const_v<T>, "A DLManagedTensor cannot be marked as read-only.");
  auto* exported =
      describeForExport<T, Rank, Options & RowMajor>(device, view.data(), toShape<Rank>(view.dimensions()));
  return exported != nullptr ? &exported->managed : nullptr;
}

/// Gives the memory away, unless it fails. The deleter waits for the GPU, since the receiver may have used any stream.
/// Otherwise it is as above.
/// @ingroup dlpack
template <typename T, int Rank, int Layout>
[[nodiscard]] DLManagedTensor* toDLPack(GpuTensor<T, Rank, Layout>&& tensor,
                                        internal::gpu::Caller caller = internal::gpu::Caller()) {
  const internal::gpu::InStatement statement(caller);
  using namespace internal::gpu;
  const GpuDevice* device = memoryOf(tensor).home().require("a GpuTensor");
  const auto claim = [&](StreamUse& use) { return use.touch(tensor.data(), true); };
  if (device == nullptr || !StreamUse::run(interfaceOf(*device), claim)) return nullptr;
  auto* exported = describeForExport<T, Rank, Layout>(*device, tensor.data(), toShape<Rank>(tensor.dimensions()));
  if (exported == nullptr) return nullptr;
  if (const auto& storage = memoryOf(tensor).storage) storage->exported = true;
  exported->owner.emplace(std::move(tensor));
  return &exported->managed;
}

}  // namespace contrib
}  // namespace Eigen
