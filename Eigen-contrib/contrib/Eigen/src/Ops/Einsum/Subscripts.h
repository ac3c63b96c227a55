// Reads the subscripts of einsum, such as "bhqd,bhkd->bhqk", into a label for each axis.
#pragma once

#include <string_view>

#include "../../Lowering/Shape.h"

namespace Eigen::internal::gpu {

// A letter is its own label. The axes of an ellipsis have -1, -2 and so on, from the right.
template <int Rank>
using Labels = Shape<Rank>;

// Returns whether the term names exactly so many axes.
template <std::size_t Rank>
bool readTerm(std::string_view term, std::array<Index, Rank>& labels) {
  const std::size_t dots = term.find("...");
  const std::size_t letters = term.size() - (dots == std::string_view::npos ? 0 : 3);
  if (dots == std::string_view::npos ? letters != Rank : letters > Rank) return false;
  auto next = labels.begin();
  for (std::size_t i = 0; i < term.size(); ++i) {
    if (i == dots) {
      for (auto left = static_cast<Index>(Rank - letters); left > 0; --left) *next++ = -left;
      i += 2;
    } else if ((term[i] | ' ') >= 'a' && (term[i] | ' ') <= 'z') {
      *next++ = static_cast<unsigned char>(term[i]);
    } else {
      return false;
    }
  }
  return true;
}

// For a result and operands of these ranks. It holds the text itself, since an expression may outlive a string.
template <int Rank, int... OperandRanks>
class Subscripts {
 public:
  // Text that does not fit is wrong even as far as it does.
  explicit Subscripts(std::string_view text) {
    std::size_t length = 0;
    for (const char c : text) {
      if (c != ' ' && length + 1 < sizeof text_) text_[length++] = c != '\0' ? c : '?';
    }
  }

  bool read(ShapeCheck& check, Labels<Rank>& result, Labels<OperandRanks>&... operands) const {
    const std::string_view text = text_;
    const std::size_t arrow = text.find("->");
    std::string_view terms = text.substr(0, arrow);
    const auto count = static_cast<Index>(std::count(terms.begin(), terms.end(), ',') + 1);
    if (!require(check, count == sizeof...(OperandRanks), "has subscripts for ", count, " operands, but is given ",
                 Index{sizeof...(OperandRanks)})) {
      return false;
    }

    std::array<Index, (OperandRanks + ...)> all{};
    auto end = all.begin();
    Index number = 0;
    const auto readOperand = [&](auto& labels) {
      const std::string_view term = terms.substr(0, terms.find(','));
      terms.remove_prefix(smaller(term.size() + 1, terms.size()));
      require(check, readTerm(term, labels), "needs a letter or \"...\" for the ", static_cast<Index>(labels.size()),
              " axes of operand ", ++number);
      end = std::copy(labels.begin(), labels.end(), end);
    };
    (readOperand(operands), ...);
    std::sort(all.begin(), all.end());
    const auto uses = [&](Index label) { return std::count(all.begin(), all.end(), label); };

    if (arrow == std::string_view::npos) {  // as in NumPy: the ellipsis, and then the letters that stand once, in order
      Index kept = 0;
      for (std::size_t i = 0; i < all.size(); ++i) {
        if (all[i] < 0 ? i > 0 && all[i - 1] == all[i] : uses(all[i]) > 1) continue;
        if (kept++ < Rank) result[kept - 1] = all[i];
      }
      return require(check, kept == Rank, "has a result of rank ", kept, ", not ", Index{Rank});
    }
    require(check, readTerm(text.substr(arrow + 2), result), "needs a letter or \"...\" for the ", Index{Rank},
            " axes of its result");
    const auto isKept = [&](Index label) { return std::count(result.begin(), result.end(), label); };
    for (const Index label : result) {
      require(check, uses(label) > 0, "has an axis in its result that no operand has");
      require(check, isKept(label) == 1, "names an axis of its result twice");
    }
    for (const Index label : all)
      require(check, label > 0 || isKept(label) > 0, "leaves axes of \"...\" out of its result");
    return check.ok();
  }

  template <typename... Parts>
  bool require(ShapeCheck& check, bool holds, const Parts&... message) const {
    return check.require(holds, "einsum \"", static_cast<const char*>(text_), "\" ", message...);
  }

 private:
  char text_[(Rank + ... + OperandRanks) + 32] = {};
};

}  // namespace Eigen::internal::gpu
