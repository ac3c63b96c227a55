// The nearest neighbours among points, and a step of k-means. A point is a row.
#pragma once

#include "Common.h"

namespace programs {

// For each query, the rows of its k nearest points, the nearest first. A query's own length changes no order.
inline Tensor<2, Index> nearest(const Tensor<2>& queries, const Tensor<2>& points, Index k) {
  const GpuDevice& gpu = queries.device();
  Tensor<2> scores(gpu, queries.dimension(0), k);
  Tensor<2, Index> rows(gpu, scores.dimensions());
  const auto products = einsum<2>("qd,pd->qp", queries, points);
  tie(scores, rows).device(gpu) = bottomK(along(points.square().sum(1), 1) - 2.f * products, k, 1);
  return rows;
}

// Moves each centre to the mean of the points that are nearest to it, if there are any.
inline void kMeansStep(const Tensor<2>& points, Tensor<2>& centres) {
  const auto owners = nearest(points, centres, 1).reshape({points.dimension(0)});
  const Tensor<1> counts(points.device(), bincount(owners, centres.dimension(0)).cast<float>());
  const auto sums = scatterAdd(centres.constant(0), owners, points, 0);
  centres = broadcastLike(counts > 0.f, centres, 0).select(sums / along(counts, 0), centres);
}

}  // namespace programs
