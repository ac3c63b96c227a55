// The regularised incomplete gamma and beta functions for large parameters, where the usual series converge slowly and
// their prefactor cancels. In logarithmic coordinates each density is one smooth peak, so the tail that lies away from
// the peak is integrated by a double-exponential rule, whose number of nodes does not depend on the parameters.
#pragma once

#include <cmath>

#include "../../Runtime/Config.h"

namespace Eigen::internal::gpu::incomplete {

// Stirling's series, as far as it is taken here, is exact in double from this parameter on.
constexpr double kLeastParameter = 20;
constexpr double kTwoPi = 6.283185307179586477;

// e^t - 1 - t, without cancellation.
EIGEN_GPU_HOST_DEVICE double expRemainder(double t) {
  if (std::fabs(t) > 0.25) return std::expm1(t) - t;
  double sum = 1;
  EIGEN_GPU_UNROLL
  for (int k = 13; k > 2; --k) sum = 1 + sum * t * (1.0 / k);
  return sum * t * t / 2;
}

// ln Gamma(a) - ((a - 1/2) ln a - a + ln(2 pi) / 2).
EIGEN_GPU_HOST_DEVICE double stirlingRemainder(double a) {
  const double r = 1 / (a * a);
  return (1.0 / 12 - r * (1.0 / 360 - r * (1.0 / 1260 - r * (1.0 / 1680 - r / 1188)))) / a;
}

// ln a - digamma(a).
EIGEN_GPU_HOST_DEVICE double digammaRemainder(double a) {
  const double r = 1 / (a * a);
  return 0.5 / a + r * (1.0 / 12 - r * (1.0 / 120 - r * (1.0 / 252 - r * (1.0 / 240 - r / 132))));
}

// ln(1 + excess), where `ratio` is 1 + excess: each is the more accurate in a part of the range.
EIGEN_GPU_HOST_DEVICE double logOfRatio(double ratio, double excess) {
  return std::fabs(excess) < 0.5 ? std::log1p(excess) : std::log(ratio);
}

// The integrals of f(v) and of v f(v) from zero outwards, both taken as positive lengths.
struct Tail {
  double mass;
  double moment;
};

// f(v) = exp(-fall(v)), which has fallen by about e at v = `scale`. That may be negative.
template <typename Result, typename Fall>
EIGEN_GPU_HOST_DEVICE Tail integrateTail(double scale, const Fall& fall) {
  constexpr int kNodesPerUnit = sizeof(Result) < sizeof(double) ? 4 : 8;
  Tail tail{0, 0};
  EIGEN_GPU_NO_UNROLL
  for (int node = -7 * kNodesPerUnit / 2; node <= 9 * kNodesPerUnit / 2; ++node) {
    const double t = static_cast<double>(node) / kNodesPerUnit;
    const double shrink = std::exp(-t);
    const double v = scale * std::exp(t - shrink);
    const double weight = std::fabs(v) * (1 + shrink) / kNodesPerUnit * std::exp(-fall(v));
    tail = {tail.mass + weight, tail.moment + weight * v};
  }
  return tail;
}

enum class Gamma { Lower, Upper, LowerByParameter, SampleByParameter };

// For a finite a >= kLeastParameter and a finite x > 0, to the precision of Result.
template <Gamma Kind, typename Result>
EIGEN_GPU_HOST_DEVICE double gamma(double a, double x) {
  const bool above = x > a;
  const double offset = logOfRatio(x / a, (x - a) / a);
  const Tail tail = integrateTail<Result>((above ? 1 : -1) / (std::fabs(x - a) + std::sqrt(x)),
                                          [&](double v) { return (x - a) * v + x * expRemainder(v); });
  const double slope = (tail.moment + (offset + digammaRemainder(a)) * tail.mass) * (above ? -1 : 1);
  if constexpr (Kind == Gamma::SampleByParameter) return -slope * x;
  const double density = std::sqrt(a / kTwoPi) * std::exp(-a * expRemainder(offset) - stirlingRemainder(a));
  if constexpr (Kind == Gamma::LowerByParameter) return slope * density;
  return above == (Kind == Gamma::Upper) ? tail.mass * density : 1 - tail.mass * density;
}

// For finite a, b >= kLeastParameter and 0 < x < 1.
template <typename Result>
EIGEN_GPU_HOST_DEVICE double beta(double a, double b, double x) {
  const double n = a + b, y = 1 - x;
  const double excess = std::fma(x, b, std::fma(x, a, -a));  // n x - a
  const bool above = excess > 0;
  const Tail tail = integrateTail<Result>((above ? 1 : -1) / (std::fabs(excess) + std::sqrt(n * x * y)), [&](double v) {
    return excess * v + n * std::log1p(y * expRemainder(-x * v) + x * expRemainder(y * v));
  });
  const double fall =
      a * expRemainder(logOfRatio(x * n / a, excess / a)) + b * expRemainder(logOfRatio(y * n / b, -excess / b));
  const double density = std::sqrt(a / n * b / kTwoPi) *
                         std::exp(stirlingRemainder(n) - stirlingRemainder(a) - stirlingRemainder(b) - fall);
  return above ? 1 - tail.mass * density : tail.mass * density;
}

}  // namespace Eigen::internal::gpu::incomplete
