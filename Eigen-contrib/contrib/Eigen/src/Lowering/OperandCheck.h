// Checks the memory behind an assignment's tensors.
#pragma once

#include <cinttypes>

#include "../Runtime/Errors/Precondition.h"
#include "../Runtime/Memory/HostMemory.h"
#include "../Runtime/Memory/StreamUse.h"
#include "Overlap.h"
#include "SeenTensors.h"

namespace Eigen::internal::gpu {

class OperandCheck {
 public:
  // The tensors are listed in `seen`, unless that is null.
  OperandCheck(const gpuDeviceProp_t& properties, StreamUse& use, gpuStream_t stream, SeenTensors* seen)
      : properties_(properties), ordinal_(use.context().device().index()), use_(use), stream_(stream), seen_(seen) {}

  // The output comes first, then the inputs from left to right. The first fault is reported.
  EIGEN_GPU_SHARED void visit(const Operand& operand, const Access& access) {
    const bool written = access.kind == Access::Written;
    if (!written) ++inputs_;
    if (seen_ != nullptr) seen_->visit(operand, access);
    if (!ok_ || operand.size == 0) return;
    PointerInfo own;  // if it is the memory of a GpuTensor
    overlaps_.visit(operand, access);
    ok_ = use_.touch(operand.data, written, &own) && isUsable(operand, own) &&
          (!kChecksEnabled || !written || !overlaps_.outputsMeet() ||
           refuse(operand, "overlaps another output of the same assignment, whose values would be lost"));
  }

  void assumeRace() {
    overlaps_.assumeRace();
    if (seen_ != nullptr) seen_->has_unseen = true;
  }

  bool ok() const { return ok_; }
  const Overlap& overlap() const { return overlaps_.found(); }

 private:
  bool isUsable(const Operand& operand, const PointerInfo& own) {
    if (!kChecksEnabled) return true;
    if (operand.data == nullptr) return refuse(operand, "is null");
    if (operand.begin() % operand.alignment != 0)
      return refuse(operand, "is not aligned to the ", operand.alignment, " bytes that its type needs");
    if (own.kind == MemoryKind::Device) known_ = own;
    if (!locate(operand.begin())) return false;
    if (known_.kind == MemoryKind::Unknown) return acceptUnknown(operand);
    if (known_.kind == MemoryKind::Device && known_.device != ordinal_)
      return refuse(operand, "is on GPU ", known_.device, ", but the assignment runs on GPU ", ordinal_);
    const PointerInfo& extent = own.bytes != 0 ? own : known_;
    if (extent.bytes == 0) return true;
    std::size_t available = extent.begin + extent.bytes - operand.begin();
    // Where the runtime knows only pieces, pages that follow without a gap may be more of the same memory.
    constexpr std::size_t kPageBytes = 4096;
    while (!kRangesSpanPieces && own.bytes == 0 && available < operand.bytes() && known_.bytes % kPageBytes == 0) {
      const std::uintptr_t next = operand.begin() + available;
      if (!locate(next)) return false;
      if (known_.begin != next || known_.bytes == 0 || known_.bytes % kPageBytes != 0) break;
      available += known_.bytes;
    }
    return operand.bytes() <= available || refuse(operand, "runs past the end of its allocation: it needs ",
                                                  operand.bytes(), " bytes, and ", available, " are there");
  }

  // Operands often share an allocation, or are the same tensor, so the last answer is kept.
  bool locate(std::uintptr_t address) {
    if (known_.kind != MemoryKind::Unknown && address - known_.begin < known_.bytes) return true;
    known_ = {};
    return static_cast<bool>(EIGEN_GPU_TRY(gpuGetPointerInfo(&known_, reinterpret_cast<const void*>(address))));
  }

  // Memory allocated during a capture does not exist until the graph runs, so the runtime does not know it either.
  EIGEN_GPU_COLD bool acceptUnknown(const Operand& operand) const {
    if (sharesHostMemory(properties_)) return true;
    if (hostCanRead(operand.data)) return refuse(operand, "is pageable host memory: copy it to the device, or pin it");
    bool capturing = false;
    return EIGEN_GPU_TRY(gpuStreamIsCapturing(stream_, &capturing)) &&
           (capturing || refuse(operand, "is not allocated: it may have been freed"));
  }

  template <typename... Parts>
  EIGEN_GPU_COLD bool refuse(const Operand& operand, Parts... fault) const {
    return refuseFor(operand, {MessagePart(fault)...});
  }

  EIGEN_GPU_COLD bool refuseFor(const Operand& operand, std::initializer_list<MessagePart> parts) const {
    std::string fault;
    for (const MessagePart& part : parts) fault += part.toString();
    char address[24];
    std::snprintf(address, sizeof address, "0x%" PRIxPTR, operand.begin());
    const std::string name = inputs_ == 0 ? "the output" : "input operand " + std::to_string(inputs_);
    return reportViolation(name + ", of shape " + operand.shape.toString() + " at " + address + ", " + fault);
  }

  const gpuDeviceProp_t& properties_;
  int ordinal_;
  StreamUse& use_;
  gpuStream_t stream_;
  SeenTensors* seen_;
  int inputs_ = 0;
  bool ok_ = true;
  PointerInfo known_;
  OverlapFinder overlaps_;
};

}  // namespace Eigen::internal::gpu
