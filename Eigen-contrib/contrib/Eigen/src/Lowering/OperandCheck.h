// Checks the memory behind an assignment's tensors, and finds out whether the output overlaps an input.
#pragma once

#include <cinttypes>
#include <vector>

#include "../Runtime/Errors/Precondition.h"
#include "../Runtime/Memory/HostMemory.h"
#include "../Runtime/Memory/StreamUse.h"
#include "Footprint.h"
#include "Shape.h"

namespace Eigen::internal::gpu {

// One view between a tensor and the root of its side of the assignment. Equal chains visit elements in the same order.
struct ViewChain {
  const ViewChain* outer;
  const Index* numbers;  // all that defines the view
  std::size_t count;
};

// How the assignment reaches a tensor.
struct Access {
  enum Kind {
    Written,
    InStep,     // read through `views` alone, by the thread that writes the same index
    Scattered,  // read at any index
    Earlier     // read by a kernel that ends before the last one starts
  };
  Kind kind;
  const ViewChain* views = nullptr;

  // Through something that is not a chain of views. No two such ways count as the same.
  Access scattered() const {
    static constexpr ViewChain kUnlikeAnyOther{nullptr, nullptr, 0};
    return {kind == InStep ? Scattered : kind, &kUnlikeAnyOther};
  }
};

struct Operand {
  const void* data;
  std::size_t element_bytes;
  std::size_t alignment;
  Index size;
  MessagePart shape;

  std::uintptr_t begin() const { return reinterpret_cast<std::uintptr_t>(data); }
  std::size_t bytes() const { return static_cast<std::size_t>(size) * element_bytes; }
  bool overlaps(const Operand& other) const {
    return begin() < other.begin() + other.bytes() && other.begin() < begin() + bytes();
  }
};

class OperandCheck {
 public:
  OperandCheck(const gpuDeviceProp_t& card, StreamUse& use, gpuStream_t stream)
      : card_(card), card_index_(use.context().card().index()), use_(use), stream_(stream) {}

  // The output comes first, then the inputs from left to right. The first fault is reported.
  void visit(const Operand& operand, const Access& access) {
    if (access.kind != Access::Written) ++inputs_;
    if (!ok_ || operand.size == 0) return;
    PointerInfo own;  // if it is the memory of a GpuTensor
    ok_ = use_.touch(operand.data, access.kind == Access::Written, &own) && isUsable(operand, own);
    if (access.kind == Access::Written) {
      if (output_.size != 0) further_outputs_.emplace_back(output_, std::move(output_views_));
      output_ = operand;
      output_views_ = flatten(access.views);
      ok_ = ok_ && isApartFromOtherOutputs();
      return;
    }
    const auto shares = [&](const auto& further) { return operand.overlaps(further.first); };
    if (operand.overlaps(output_) || std::any_of(further_outputs_.begin(), further_outputs_.end(), shares)) {
      const bool same_elements = operand.data == output_.data && operand.size == output_.size &&
                                 operand.element_bytes == output_.element_bytes && access.kind != Access::Scattered &&
                                 isChainOfViews(access.views) && flatten(access.views) == output_views_;
      overlaps_ = true;
      strays_ |= !same_elements;
      races_ |= access.kind != Access::Earlier && !same_elements;
      feeds_earlier_ |= access.kind == Access::Earlier;
    }
  }

  // For an expression whose tensors cannot be seen.
  void assumeRace() { overlaps_ = strays_ = races_ = true; }

  bool ok() const { return ok_; }
  // An input shares memory with the output.
  bool overlaps() const { return overlaps_; }
  // An input shares memory with the output, other than element for element.
  bool strays() const { return strays_; }
  // An input of a reduction, or of another kernel that comes first, shares memory with the output.
  bool feedsEarlier() const { return feeds_earlier_; }
  // An elementwise kernel that wrote the output directly could read an element that it has already changed.
  bool races() const { return races_; }

 private:
  static bool isChainOfViews(const ViewChain* view) {
    while (view != nullptr && view->count != 0) view = view->outer;
    return view == nullptr;
  }

  static std::vector<Index> flatten(const ViewChain* view) {
    std::vector<Index> numbers;
    for (; view != nullptr; view = view->outer) {
      numbers.push_back(static_cast<Index>(view->count));
      numbers.insert(numbers.end(), view->numbers, view->numbers + view->count);
    }
    return numbers;
  }

  bool isApartFromOtherOutputs() const {
    const auto footprint = [](const Operand& operand, const std::vector<Index>& views) {
      return Footprint(operand.data, operand.element_bytes, operand.size, views);
    };
    const auto meets = [&](const auto& other) {
      return output_.overlaps(other.first) &&
             footprint(output_, output_views_).meets(footprint(other.first, other.second));
    };
    return !kChecksEnabled || std::none_of(further_outputs_.begin(), further_outputs_.end(), meets) ||
           refuse(output_, "overlaps another output of the same assignment, whose values would be lost");
  }

  bool isUsable(const Operand& operand, const PointerInfo& own) {
    if (!kChecksEnabled) return true;
    if (operand.data == nullptr) return refuse(operand, "is null");
    if (operand.begin() % operand.alignment != 0) {
      return refuse(operand,
                    "is not aligned to the " + std::to_string(operand.alignment) + " bytes that its type needs");
    }
    if (own.kind == MemoryKind::Device) known_ = own;
    if (!locate(operand.begin())) return false;
    if (known_.kind == MemoryKind::Unknown) return acceptUnknown(operand);
    if (known_.kind == MemoryKind::Device && known_.device != card_index_) {
      return refuse(operand, "is on GPU " + std::to_string(known_.device) + ", but the assignment runs on GPU " +
                                 std::to_string(card_index_));
    }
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
    return operand.bytes() <= available ||
           refuse(operand, "runs past the end of its allocation: it needs " + std::to_string(operand.bytes()) +
                               " bytes, and " + std::to_string(available) + " are there");
  }

  // Operands often share an allocation, or are the same tensor, so the last answer is kept.
  bool locate(std::uintptr_t address) {
    if (known_.kind != MemoryKind::Unknown && address - known_.begin < known_.bytes) return true;
    known_ = {};
    return static_cast<bool>(EIGEN_GPU_TRY(gpuGetPointerInfo(&known_, reinterpret_cast<const void*>(address))));
  }

  // Memory allocated during a capture does not exist until the graph runs, so the runtime does not know it either.
  bool acceptUnknown(const Operand& operand) const {
    if (sharesHostMemory(card_)) return true;
    if (hostCanRead(operand.data)) return refuse(operand, "is pageable host memory: copy it to the device, or pin it");
    bool capturing = false;
    return EIGEN_GPU_TRY(gpuStreamIsCapturing(stream_, &capturing)) &&
           (capturing || refuse(operand, "is not allocated: it may have been freed"));
  }

  bool refuse(const Operand& operand, const std::string& fault) const {
    char address[24];
    std::snprintf(address, sizeof address, "0x%" PRIxPTR, operand.begin());
    const std::string name = inputs_ == 0 ? "the output" : "input operand " + std::to_string(inputs_);
    return reportViolation(name + ", of shape " + operand.shape.toString() + " at " + address + ", " + fault);
  }

  const gpuDeviceProp_t& card_;
  int card_index_;
  StreamUse& use_;
  gpuStream_t stream_;
  int inputs_ = 0;
  bool ok_ = true;
  bool overlaps_ = false;
  bool strays_ = false;
  bool feeds_earlier_ = false;
  bool races_ = false;
  PointerInfo known_;
  Operand output_{nullptr, 0, 0, 0, ""};
  std::vector<std::pair<Operand, std::vector<Index>>>
      further_outputs_;  // of a tie or a concatenation, with their views
  std::vector<Index> output_views_;
};

}  // namespace Eigen::internal::gpu
