// attention: its shapes, and its work on the CPU devices.
#pragma once

#include "../../Lowering/Applied.h"
#include "../../Lowering/Functors/DeviceReducers.h"

namespace Eigen::internal::gpu {

// One of the tensors, as (batch, heads, rows, columns). It repeats over an axis whose stride is zero.
template <typename T>
struct HeadMatrices {
  EIGEN_GPU_HOST_DEVICE T* of(Index batch, Index head) const { return data + batch * strides[0] + head * strides[1]; }
  EIGEN_GPU_HOST_DEVICE Index offsetOf(Index row, Index column) const { return row * strides[2] + column * strides[3]; }

  T* data;
  Shape<4> strides;
};

template <typename Real>
struct AttentionShape {
  // The number of keys that a query sees, from the first.
  EIGEN_GPU_HOST_DEVICE Index keysSeenBy(Index query) const {
    return causal ? clampTo<Index>(query + 1 + keys - queries, 0, keys) : keys;
  }

  // A mask of -inf hides a key, whatever it holds.
  EIGEN_GPU_HOST_DEVICE Real masked(Real product, Real mask) const {
    return mask == hidden() ? mask : product * scale + mask;
  }
  static EIGEN_GPU_HOST_DEVICE Real hidden() { return -std::numeric_limits<Real>::infinity(); }

  // What is taken off the scores ahead of their exponentials.
  static EIGEN_GPU_HOST_DEVICE Real baseOf(Real largest) { return largest == hidden() ? 0 : largest; }

  auto fields() const { return referencesTo(batch, heads, queries, keys, depth, value_depth, scale, causal); }

  Index batch, heads, queries, keys, depth, value_depth;
  Real scale;
  bool causal;
};

// Its operands are the queries, keys and values, and perhaps a mask.
template <typename T>
struct AttentionOp {
  using Scalar = T;
  using Real = Working<T>;
  static constexpr int kRank = 4;

  Shape<4> measure(ShapeCheck& check, bool by_rows, const Shape<4>& q, const Shape<4>& k, const Shape<4>& v) {
    row_major = by_rows;
    operands = {q, k, v, {1, 1, 1, 1}};
    const auto require = [&](bool holds, const char* fault) {
      check.require(holds, "attention has queries of shape ", q, ", keys of shape ", k, " and values of shape ", v,
                    fault);
    };
    for (const int axis : {0, 1}) {
      require(repeatsTo(k[axis], q[axis]) && repeatsTo(v[axis], q[axis]),
              ", which differ in their batch or their heads");
    }
    require(k[3] == q[3], ": the first two differ in depth");
    require(k[2] == v[2], ": the last two differ in length");
    const double usual = 1 / std::sqrt(static_cast<double>(larger<Index>(q[3], 1)));
    shape = {q[0], q[1], q[2], k[2], q[3], v[3], static_cast<Real>(has_scale ? scale : usual), causal};
    return result();
  }

  template <std::size_t Rank>
  Shape<4> measure(ShapeCheck& check, bool by_rows, const Shape<4>& q, const Shape<4>& k, const Shape<4>& v,
                   const std::array<Index, Rank>& mask) {
    measure(check, by_rows, q, k, v);
    std::copy_backward(mask.begin(), mask.end(), operands[3].end());
    const Shape<4> scores{q[0], q[1], q[2], k[2]};
    check.require(std::equal(operands[3].begin(), operands[3].end(), scores.begin(), repeatsTo),
                  "attention has a mask of shape ", mask, " for scores of shape ", scores);
    return result();
  }

  static bool repeatsTo(Index own, Index needed) { return own == needed || own == 1; }
  Shape<4> result() const { return {shape.batch, shape.heads, shape.queries, shape.value_depth}; }
  auto fields() const { return referencesTo(shape, operands, row_major); }

  Shape<4> stridesIn(const Shape<4>& extents) const {
    Shape<4> strides = stridesOf(extents, row_major);
    for (int axis = 0; axis < 4; ++axis) strides[axis] *= extents[axis] == 1 ? 0 : 1;
    return strides;
  }

  template <typename... Operands>
  void onCpu(T* output, Index /*size*/, const Operands&... each) const {
    const std::unique_ptr<Real[]> values[4] = {coefficientsOf<Real>(each)...};
    const auto matrices = [&](int n) { return HeadMatrices<const Real>{values[n].get(), stridesIn(operands[n])}; };
    const HeadMatrices<const Real> q = matrices(0), k = matrices(1), v = matrices(2), mask = matrices(3);
    const HeadMatrices<T> out{output, stridesIn(result())};
    const auto weights = hostArray<Real>(shape.keys);

    for (Index row = 0; row < shape.batch * shape.heads * shape.queries; ++row) {
      const Index i = row % shape.queries, h = row / shape.queries % shape.heads, b = row / shape.queries / shape.heads;
      const Index seen = shape.keysSeenBy(i);
      Real largest = shape.hidden();
      for (Index j = 0; j < seen; ++j) {
        Real product = 0;
        for (Index d = 0; d < shape.depth; ++d) product += q.of(b, h)[q.offsetOf(i, d)] * k.of(b, h)[k.offsetOf(j, d)];
        weights[j] = shape.masked(product, mask.data != nullptr ? mask.of(b, h)[mask.offsetOf(i, j)] : 0);
        largest = std::fmax(largest, weights[j]);
      }
      double total = 0;
      for (Index j = 0; j < seen; ++j) total += weights[j] = std::exp(weights[j] - shape.baseOf(largest));
      for (Index d = 0; d < shape.value_depth; ++d) {
        double sum = 0;
        for (Index j = 0; j < seen; ++j) sum += weights[j] != 0 ? weights[j] * v.of(b, h)[v.offsetOf(j, d)] : 0;
        out.of(b, h)[out.offsetOf(i, d)] = narrowed<T>(static_cast<Real>(total == 0 ? 0 : sum / total));
      }
    }
  }

  bool causal, has_scale;
  double scale;
  AttentionShape<Real> shape{};
  std::array<Shape<4>, 4> operands{};
  bool row_major = false;
};

template <typename Options, typename Q, typename K, typename V, typename... Mask>
auto attended(const Options& options, const AnyTensor<Q>& q, const AnyTensor<K>& k, const AnyTensor<V>& v,
              const AnyTensor<Mask>&... mask) {
  static_assert(kRankOf<Q> == 4 && kRankOf<K> == 4 && kRankOf<V> == 4,
                "attention() takes tensors of shape (batch, heads, length, depth).");
  static_assert(std::is_same_v<ScalarOf<Q>, ScalarOf<K>> && std::is_same_v<ScalarOf<Q>, ScalarOf<V>>,
                "attention() takes queries, keys and values of one scalar type; convert with cast<T>().");
  static_assert(((kRankOf<Mask> <= 4 && std::is_floating_point_v<Compared<ScalarOf<Mask>>>)&&...),
                "attention() adds its mask to the scores: pass floating-point numbers, with -inf for a hidden key.");
  return applied(AttentionOp<ScalarOf<Q>>{options.causal, options.scale.has_value(), options.scale.value_or(0)}, q, k,
                 v, mask...);
}

}  // namespace Eigen::internal::gpu
