// The rows of idioms.tsv: what programs for stock Eigen write out with views. peers/signatures.py gives the inputs.
#include "Job.h"

namespace driven {
namespace {

// (n, d) as (n, m, d), or (m, d) as the same.
template <typename X>
auto asFirst(const X& x, Index m) {
  return x.reshape(List<3>{x.dimension(0), 1, x.dimension(1)}).broadcast(List<3>{1, m, 1});
}
template <typename X>
auto asSecond(const X& x, Index n) {
  return x.reshape(List<3>{1, x.dimension(0), x.dimension(1)}).broadcast(List<3>{n, 1, 1});
}

void assignDistances(Job& job) {
  const auto &a = job.input<2>(0), &b = job.input<2>(1);
  job.assign((asFirst(a, b.dimension(0)) - asSecond(b, a.dimension(0))).square().sum(List<1>{2}).sqrt());
}

void assignMinPlus(Job& job) {
  const auto &a = job.input<2>(0), &b = job.input<2>(1);
  const auto rows = a.reshape(List<3>{a.dimension(0), a.dimension(1), 1}).broadcast(List<3>{1, 1, b.dimension(1)});
  job.assign((rows + asSecond(b, a.dimension(0))).minimum(List<1>{1}));
}

void assignEntropy(Job& job) {
  const auto &scores = job.input<2>(0), &labels = job.input<2>(1);
  const List<1> row{1};
  const auto repeated = [&](const auto& each) {
    return each.eval().reshape(List<2>{scores.dimension(0), 1}).broadcast(List<2>{1, scores.dimension(1)});
  };
  const auto shifted = scores - repeated(scores.maximum(row));
  job.assign((labels * (repeated(shifted.exp().sum(row).log()) - shifted)).sum(row));
}

void assignPlanes(Job& job) {
  const auto& images = job.input<4>(0);
  const auto means = job.input<1>(1).reshape(List<4>{1, 1, 1, images.dimension(3)});
  const List<4> pixels{images.dimension(0), images.dimension(1), images.dimension(2), 1};
  job.assign((images - means.broadcast(pixels)).shuffle(List<4>{0, 3, 1, 2}));
}

SetUps idioms() {
  using NoPairs = Eigen::array<Eigen::IndexPair<Index>, 0>;
  return {
      {"distances", assignDistances},
      {"minplus", assignMinPlus},
      {"entropy", assignEntropy},
      {"planes", assignPlanes},
      {"joined", [](Job& job) { job.assign(job.input<2>(0).concatenate(job.input<2>(1), 1)); }},
      {"rankone", [](Job& job) { job.assign(job.input<2>(0) - job.input<1>(1).contract(job.input<1>(2), NoPairs())); }},
      {"maxpool",
       [](Job& job) {
         const Index side = job.numbers.at(1);
         const auto patches = job.input<4>(0).extract_image_patches(side, side, 2, 2, 1, 1, Eigen::PADDING_VALID);
         job.assign(patches.maximum(List<2>{2, 3}));
       }},
      {"power",
       [](Job& job) {
         const auto bins = rfft(job.input<2>(0), 1);
         job.assign(bins.real().square() + bins.imag().square());
       }},
  };
}

[[maybe_unused]] const bool has_idioms = addSetUps("f32", idioms());

}  // namespace
}  // namespace driven
