#pragma once

#include "core/domain/array.h"
#include "core/domain/model_spec.h"

#include <array>
#include <set>

/// What the engine records of a model's insides, when asked. A token's row is taken where the model
/// reads that token, so it knows which token was chosen.
namespace cebag {

/// Each has a row for each token, unless it says otherwise. The order is that of tapNames.
enum class Tap {
    /// The last state with the evidence less that without. Then the same, less what the last
    /// layer's attention draws of it from the answer's earlier tokens.
    Shift,
    /// For each layer and head, three log-ratios of the attention that goes to each Role.
    Roles,
    /// A column for each layer: the singular values of the tokens' states, the largest first.
    Spectra,
    /// For each layer: the router's entropy, the experts' similarity, two measures of their use so
    /// far, two hidden scores, and each head's summed log self-attention.
    Routing,
    Nodes,   ///< The state after graphLayerOf().
    Patches, ///< A row for each of patchCount parts of the evidence: its values in that layer.
    Words,   ///< The same for the last tokens of the user's text, up to patchCount.
    Edges,   ///< That layer's attention to each patch, each word and each token, over all heads.
};

/// They are stored, so they never change.
inline constexpr std::array tapNames{"shift", "roles",   "spectra", "routing",
                                     "nodes", "patches", "words",   "edges"};

/// Raised whenever a tap's numbers change their meaning.
inline constexpr int tracesVersion = 1;

inline constexpr std::size_t patchSide = 8;
inline constexpr std::size_t patchCount = patchSide * patchSide;
/// Values are summed into so many columns, every so manyth together.
inline constexpr std::size_t nodeWidth = 32;

using Taps = std::set<Tap>;
/// A tap with no rows could not be recorded.
using Trace = std::map<Tap, HalfArray>;

/// What a position of a prompt is. The turn's markup counts as the system's.
enum class Role : std::uint8_t { System, Evidence, User, Own };

struct Tracing {
    Taps taps;
    std::vector<Role> roles; ///< For each id of the prompt.
};

/// Counted from 1.
std::size_t graphLayerOf(const TextSpec& spec);

/// The most that the trace of an answer of so many tokens takes, in bytes.
std::size_t traceBytesOf(const TextSpec& spec, const Taps& taps, std::size_t tokens);

} // namespace cebag
