#include "compiler/quantise/calibrate/candidates.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "compiler/quantise/calibrate/cost.hpp"

namespace ingot::compiler {
namespace {

/// For each site that has the type `from`, and is no port, whose type is the user's choice.
Candidates site_candidates(const Calibrated& model, const Precisions& precisions,
                           const Roles& roles, Type from, Type to) {
  const Graph& graph = model.graph;
  const Links links(graph);
  Candidates candidates;
  for (const Site& site : roles.sites) {
    if (model.type_of(site, precisions) != from || site.is_port) {
      continue;
    }
    const Quantisation meaning = model.quantisation(site, from);
    Candidate candidate{{{}, to}};
    std::set<std::size_t> touching;
    for (const TensorId id : site.tensors) {
      touching.insert(links.readers[id].begin(), links.readers[id].end());
      touching.insert(links.makers[id].value_or(graph.nodes.size()));
      candidate.probe.tensors[id] = meaning;
      candidate.promotion.bytes = std::max(candidate.promotion.bytes, graph[id].count());
    }
    for (const std::size_t index : touching) {
      if (index != graph.nodes.size() && roles.is_integer[index]) {
        candidate.work += work_of(graph, graph.nodes[index]);
        candidate.nodes.push_back(index);
      }
    }
    if (!candidate.nodes.empty()) {
      candidate.promotion.name = graph.nodes[candidate.nodes.front()].name;
      candidates.push_back(std::move(candidate));
    }
  }
  return candidates;
}

Candidates with_neighbours_joined(Candidates candidates) {
  constexpr std::size_t most = 256;
  std::stable_sort(
      candidates.begin(), candidates.end(),
      [](const Candidate& a, const Candidate& b) { return a.nodes.front() < b.nodes.front(); });
  Candidates joined;
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    Candidate& next = candidates[index];
    if (joined.size() <= index * most / candidates.size()) {
      joined.push_back(std::move(next));
      continue;
    }
    Candidate& last = joined.back();
    last.promotion.bytes += next.promotion.bytes;
    last.probe.tensors.merge(next.probe.tensors);
    last.probe.nodes.merge(next.probe.nodes);
    last.nodes.insert(last.nodes.end(), next.nodes.begin(), next.nodes.end());
    last.work += next.work;
  }
  return joined;
}

}  // namespace

Candidates candidates_for_16_bits(const Calibrated& model, const Precisions& precisions) {
  return with_neighbours_joined(
      site_candidates(model, precisions, model.roles(precisions), Type::Int8, Type::Int16));
}

Candidates candidates_for_float(const Calibrated& model, const Precisions& precisions) {
  const Graph& graph = model.graph;
  const Roles roles = model.roles(precisions);
  Candidates candidates = site_candidates(model, precisions, roles, Type::Int16, Type::Float32);
  for (std::size_t index = 0; index < graph.nodes.size(); ++index) {
    if (const Node& node = graph.nodes[index]; roles.is_integer[index] && model.weights[index]) {
      candidates.push_back(
          {{node.name, Type::Float32}, {{}, {index}}, {index}, work_of(graph, node)});
    }
  }
  for (Candidate& candidate : candidates) {
    candidate.promotion.bytes = 0;
    for (const std::size_t index : candidate.nodes) {
      const std::int64_t weights =
          model.weights[index] ? graph[graph.nodes[index].inputs[1]].count() : 0;
      candidate.promotion.bytes += 3 * weights;
    }
    // Flash is as dear as time.
    candidate.work += candidate.promotion.bytes;
  }
  return with_neighbours_joined(std::move(candidates));
}

Precisions with_promoted(Precisions precisions, const Candidates& promoted) {
  for (const Candidate& candidate : promoted) {
    if (candidate.promotion.type == Type::Int16) {
      for (const auto& [id, meaning] : candidate.probe.tensors) {
        precisions.has_16_bits[id] = true;
      }
    } else {
      for (const std::size_t node : candidate.nodes) {
        precisions.is_float[node] = true;
      }
    }
  }
  return precisions;
}

}  // namespace ingot::compiler
