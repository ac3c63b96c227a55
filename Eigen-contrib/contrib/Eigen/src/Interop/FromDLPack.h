// Views another library's tensor as a TensorMap.
#pragma once

#include "../Containers/DeviceHandle.h"
#include "../Lowering/Shape.h"
#include "../Runtime/Vendor/DLPackDevices.h"
#include "DLPackTypes.h"

namespace Eigen {
namespace internal::gpu {

// The stride of an axis of length one is never used, and producers put anything there.
template <int Rank, int Layout>
bool isDense(const Shape<Rank>& shape, const Shape<Rank>& strides) {
  const Shape<Rank> dense = stridesOf<Tensor<char, Rank, Layout>>(shape);
  for (int axis = 0; axis < Rank; ++axis) {
    if (shape[axis] != 1 && strides[axis] != dense[axis]) return false;
  }
  return true;
}

inline bool refuseImport(const std::string& fault) { return reportViolation("the DLPack tensor " + fault); }

inline bool isWithinReach(const DLDevice& place, int ordinal) {
  const DLDevice own{deviceTypeOf(MemoryKind::Device), ordinal};
  const bool reached = place.device_type == own.device_type
                           ? place.device_id == ordinal
                           : place.device_type == deviceTypeOf(MemoryKind::Pinned) ||
                                 place.device_type == deviceTypeOf(MemoryKind::Managed);
  return reached || refuseImport("is on " + nameOf(place) + ", but the GpuDevice is on " + nameOf(own));
}

inline bool hasTypeAndRank(const DLTensor& tensor, const DLDataType& type, int rank) {
  if (tensor.dtype.code != type.code || tensor.dtype.bits != type.bits || tensor.dtype.lanes != type.lanes) {
    return refuseImport("holds " + nameOf(tensor.dtype) + ", but " + nameOf(type) + " was asked for");
  }
  if (tensor.ndim != rank) {
    return refuseImport("has rank " + std::to_string(tensor.ndim) + ", but rank " + std::to_string(rank) +
                        " was asked for");
  }
  return rank == 0 || tensor.shape != nullptr || refuseImport("has a null shape");
}

template <int Rank, int Layout>
bool fitsAMap(const DLTensor& tensor, Index most_elements) {
  const Shape<Rank> shape = toShape<Rank>(tensor.shape);
  const auto described = [&] { return "of shape " + MessagePart(shape).toString(); };
  const Index size = countElements(shape);
  const bool extents_fit = std::all_of(shape.begin(), shape.end(), [&](Index n) { return n <= most_elements; });
  if (size < 0 || size > most_elements || !extents_fit) {
    return refuseImport(described() + " has a negative extent, or is too large for the index type");
  }
  if (size == 0) return true;
  if (tensor.data == nullptr) return refuseImport(described() + " has null data");

  const Shape<Rank> strides =
      tensor.strides != nullptr ? toShape<Rank>(tensor.strides) : stridesOf<Tensor<char, Rank, RowMajor>>(shape);
  if (isDense<Rank, Layout>(shape, strides)) return true;
  constexpr bool kByRows = Layout == RowMajor;
  constexpr int kOther = kByRows ? ColMajor : RowMajor;
  const std::string remedy = isDense<Rank, kOther>(shape, strides)
                                 ? std::string("ask for ") + (kByRows ? "ColMajor" : "RowMajor")
                                 : "make it contiguous first";
  return refuseImport(described() + " and strides " + MessagePart(strides).toString() + " is not dense in " +
                      (kByRows ? "RowMajor" : "ColMajor") + " order: " + remedy);
}

}  // namespace internal::gpu

namespace contrib {

/// Views another library's tensor. `Plain` is a Tensor type, const for a view that cannot be written. The view owns
/// nothing. After a refusal, which has been reported, its data is null and its extents are zero.
/// @ingroup dlpack
template <typename Plain>
TensorMap<Plain> fromDLPack(const GpuDevice& device, const DLTensor& tensor,
                            internal::gpu::Caller caller = internal::gpu::Caller()) {
  const internal::gpu::InStatement statement(caller);
  using namespace internal::gpu;
  using Scalar = std::remove_const_t<typename Plain::Scalar>;
  using IndexType = typename Plain::Index;
  constexpr int kRank = kRankOf<Plain>;
  constexpr int kLayout = kIsRowMajor<Plain> ? RowMajor : ColMajor;

  const bool usable =
      hasTypeAndRank(tensor, dataTypeOf<Scalar>(), kRank) &&
      onStreamOf(device, [&](Context& context) { return isWithinReach(tensor.device, context.device().index()); }) &&
      fitsAMap<kRank, kLayout>(tensor, std::numeric_limits<IndexType>::max());
  void* data = usable && tensor.data != nullptr ? static_cast<char*>(tensor.data) + tensor.byte_offset : nullptr;
  return TensorMap<Plain>(static_cast<Scalar*>(data),
                          toDimensions<IndexType>(usable ? toShape<kRank>(tensor.shape) : Shape<kRank>{}));
}

}  // namespace contrib
}  // namespace Eigen
