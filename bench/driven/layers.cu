// The rows of layers.tsv: norms and their gradients, as programs for stock Eigen write them out. Images are planes.
#include "Job.h"

namespace driven {
namespace {

constexpr float kEpsilon = 1e-5f;
const List<3> kAllButChannels{0, 2, 3};

// Repeats a value for each channel over the images.
auto overImages(const Tensor<4>& x) {
  return [&x](const auto& each) {
    const List<4> repeats{x.dimension(0), 1, x.dimension(2), x.dimension(3)};
    return each.reshape(List<4>{1, x.dimension(1), 1, 1}).broadcast(repeats);
  };
}

// Repeats a value for each row along it.
auto alongRows(Index rows, Index length) {
  return [=](const auto& each) { return each.eval().reshape(List<2>{rows, 1}).broadcast(List<2>{1, length}); };
}

void assignGroupNorm(Job& job) {
  const auto& x = job.input<4>(0);
  const Index groups = x.dimension(0) * job.numbers.at(1), length = x.size() / groups;
  const List<1> row{1};
  const auto repeated = alongRows(groups, length);
  const auto rows = x.reshape(List<2>{groups, length});
  const auto centred = rows - repeated(rows.mean(row));
  const auto normal = centred * repeated((centred.square().mean(row) + kEpsilon).rsqrt());
  const auto channels = overImages(x);
  job.assign(normal.reshape(x.dimensions()) * channels(job.input<1>(1)) + channels(job.input<1>(2)));
}

void assignBatchNorm(Job& job) {
  const auto& x = job.input<4>(0);
  const auto &scale = job.input<1>(1), &shift = job.input<1>(2);
  auto &mean = job.make<Tensor<1>>(job.gpu, x.dimension(1)), &variance = job.make<Tensor<1>>(job.gpu, x.dimension(1));
  job.call = [&, &y = job.result<4>(x.dimensions()), channels = overImages(x)] {
    mean = x.mean(kAllButChannels);
    variance = (x - channels(mean)).square().mean(kAllButChannels);
    y = (x - channels(mean)) * channels((variance + kEpsilon).rsqrt() * scale) + channels(shift);
  };
}

void assignBatchNormGradients(Job& job) {
  const auto &x = job.input<4>(0), &dy = job.input<4>(1);
  const auto &mean = job.input<1>(2), &inverse = job.input<1>(3), &scale = job.input<1>(4);
  auto& dx = job.result<4>(x.dimensions());
  auto& dscale = job.result<1>(mean.size());
  job.call = [&, &dshift = job.result<1>(mean.size()), channels = overImages(x)] {
    const float share = static_cast<float>(mean.size()) / static_cast<float>(x.size());
    const auto normal = (x - channels(mean)) * channels(inverse);
    dshift = dy.sum(kAllButChannels);
    dscale = (dy * normal).sum(kAllButChannels);
    dx = channels(scale * inverse) * (dy - (channels(dshift) + normal * channels(dscale)) * share);
  };
}

void assignLayerNormGradient(Job& job) {
  const auto &normal = job.input<2>(0), &dy = job.input<2>(1);
  const Index rows = dy.dimension(0), length = dy.dimension(1);
  const List<1> row{1};
  const auto repeated = alongRows(rows, length);
  const auto scaled = dy * job.input<1>(2).reshape(List<2>{1, length}).broadcast(List<2>{rows, 1});
  const auto inverse = job.input<1>(3).reshape(List<2>{rows, 1}).broadcast(List<2>{1, length});
  job.assign((scaled - repeated(scaled.mean(row)) - normal * repeated((scaled * normal).mean(row))) * inverse);
}

[[maybe_unused]] const bool has_layers = addSetUps("f32", {{"groupnorm", assignGroupNorm},
                                                           {"batchnorm", assignBatchNorm},
                                                           {"batchnormback", assignBatchNormGradients},
                                                           {"layernormback", assignLayerNormGradient}});

}  // namespace
}  // namespace driven
