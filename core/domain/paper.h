#pragma once

#include <array>
#include <cstdint>
#include <string_view>

/// What the paper (arXiv:2603.21693) ran and found.
namespace cebag::paper {

inline constexpr const char* medGemma = "google/medgemma-4b-it";
inline constexpr const char* medGemma15 = "google/medgemma-1.5-4b-it";
inline constexpr const char* llavaMed = "chaoyinshe/llava-med-v1.5-mistral-7b-hf";
inline constexpr const char* huatuo = "FreedomIntelligence/HuatuoGPT-Vision-7B-hf";
inline constexpr std::array models{medGemma, medGemma15, llavaMed, huatuo};

inline constexpr const char* nli = "microsoft/deberta-v2-xlarge-mnli";
inline constexpr const char* judge = "StanfordAIMI/GREEN-radllama2-7b";
inline constexpr const char* labeller = "green";
inline constexpr const char* protocol = "vase";
inline constexpr int draws = 10; ///< Of each kind.

/// A dataset's English test cases, all of them or the open ones.
struct Part {
    const char* dataset;
    const char* id;
    const char* mode;
    int cases;
    int open;
    int images;
    std::uintmax_t bytes; ///< Roughly, with the other splits.
};

/// The paper has four parts of three datasets. That VQA-RAD is the one that counts twice is
/// inferred from the names of its authors' files.
inline constexpr std::array parts{
    Part{"VQA-RAD", "flaviagiammarino/vqa-rad", "open", 200, 200, 120, 35'000'000},
    Part{"VQA-RAD", "flaviagiammarino/vqa-rad", "all", 451, 200, 203, 35'000'000},
    Part{"SLAKE", "BoKelvin/SLAKE", "all", 1061, 645, 96, 220'000'000},
    Part{"PathVQA", "flaviagiammarino/path-vqa", "all", 6719, 3357, 858, 790'000'000}};

/// A detector's mean AUC over all models and parts.
struct Mean {
    std::string_view detector;
    double auc;
    bool secondHand; ///< Known only from others' accounts of the paper.
};

// NOLINTBEGIN(modernize-use-std-numbers): RadFlag's is near 1/√3 by chance.
inline constexpr std::array means{Mean{"cebag", 0.679, false},     Mean{"cebag_tuned", 0.719, true},
                                  Mean{"sigma_only", 0.670, true}, Mean{"e_only", 0.590, true},
                                  Mean{"se", 0.574, true},         Mean{"radflag", 0.578, true},
                                  Mean{"vase", 0.596, false}};
// NOLINTEND(modernize-use-std-numbers)

} // namespace cebag::paper
