// More rows of layers.tsv: formulas that name their terms with `auto`, and work around scans and shuffles.
#include "Job.h"

namespace driven {
namespace {

// Black and Scholes's price of a call.
void assignOptions(Job& job) {
  constexpr float kRate = 0.02f, kVolatility = 0.3f;
  const auto spot = job.input<1>(0) + 1.f, strike = job.input<1>(1) + 1.f, years = job.input<1>(2) + 0.25f;
  const auto spread = years.sqrt() * kVolatility;
  const auto d = ((spot / strike).log() + years * (kRate + kVolatility * kVolatility / 2)) / spread;
  const auto below = [](const auto& z) { return ((z * 0.70710678f).erf() + 1.f) * 0.5f; };
  job.assign(spot * below(d) - strike * (years * -kRate).exp() * below(d - spread));
}

void assignGeluGradient(Job& job) {
  constexpr float kScale = 0.79788456f, kCubic = 0.044715f;
  const auto& x = job.input<1>(0);
  const auto t = ((x + x.cube() * kCubic) * kScale).tanh();
  const auto slope = (x.square() * (3 * kCubic) + 1.f) * kScale;
  job.assign(job.input<1>(1) * 0.5f * (1.f + t + x * (1.f - t * t) * slope));
}

// The pull on bodies at these offsets, by Lennard and Jones.
void assignForces(Job& job) {
  const auto x = job.input<1>(0) + 0.5f, y = job.input<1>(1) + 0.5f, z = job.input<1>(2) + 0.5f;
  const auto near = (x * x + y * y + z * z).inverse();
  const auto sixth = near * near * near;
  job.assign(near * sixth * (sixth * 48.f - 24.f));
}

void assignLstmCell(Job& job) {
  const auto &gates = job.input<2>(0), &before = job.input<2>(1);
  auto& cell = job.result<2>(before.dimensions());
  job.call = [&, &hidden = job.result<2>(before.dimensions())] {
    const auto gate = [&](Index n) { return gates.slice(List<2>{0, n * before.dimension(1)}, before.dimensions()); };
    cell = gate(1).sigmoid() * before + gate(0).sigmoid() * gate(2).tanh();
    hidden = gate(3).sigmoid() * cell.tanh();
  };
}

// The share of each sample in the colour of its ray.
void assignRayWeights(Job& job) {
  const auto depth = job.input<2>(0) * job.input<2>(1);
  job.assign((1.f - (-depth).exp()) * (-depth.cumsum(1, true)).exp());
}

// Each pixel becomes four.
void assignUpsampled(Job& job) {
  const auto& x = job.input<4>(0);
  const auto apart = x.reshape(List<5>{x.dimension(0) * x.dimension(1), 1, x.dimension(2), 1, x.dimension(3)});
  job.assign(apart.broadcast(List<5>{1, 2, 1, 2, 1}));
}

void assignPixels(Job& job) {
  const auto& x = job.input<4>(0);
  const auto bias = job.input<1>(1).reshape(List<4>{1, 1, 1, x.dimension(1)});
  job.assign(x.shuffle(List<4>{0, 2, 3, 1}) +
             bias.broadcast(List<4>{x.dimension(0), x.dimension(2), x.dimension(3), 1}));
}

[[maybe_unused]] const bool has_formulas = addSetUps("f32", {{"options", assignOptions},
                                                             {"geluback", assignGeluGradient},
                                                             {"forces", assignForces},
                                                             {"lstm", assignLstmCell},
                                                             {"rays", assignRayWeights},
                                                             {"upsampled", assignUpsampled},
                                                             {"pixels", assignPixels}});

}  // namespace
}  // namespace driven
