#include "core/inference/catalogue.h"

#include <algorithm>

namespace cebag {

const std::vector<CatalogueEntry>& catalogue() {
    constexpr const char* gemma = "Gemma3ForConditionalGeneration";
    constexpr const char* llava = "LlavaForConditionalGeneration";
    constexpr const char* smolVlm = "Idefics3ForConditionalGeneration";
    static const std::vector<CatalogueEntry> entries{
        {"MedGemma 4B", "google/medgemma-4b-it", gemma, 8'600'000'000, true, true},
        {"MedGemma 1.5 4B", "google/medgemma-1.5-4b-it", gemma, 8'600'000'000, true, true},
        {"LLaVA-Med 1.5 7B", "chaoyinshe/llava-med-v1.5-mistral-7b-hf", llava, 15'100'000'000,
         true},
        {"HuatuoGPT-Vision 7B", "FreedomIntelligence/HuatuoGPT-Vision-7B-hf", llava, 15'900'000'000,
         true},
        {"SmolVLM 500M", starterModel, smolVlm, 1'015'000'000},
        {"SmolVLM 256M", "HuggingFaceTB/SmolVLM-256M-Instruct", smolVlm, 513'000'000}};
    return entries;
}

const CatalogueEntry* findInCatalogue(const std::string& id) {
    const auto found = std::ranges::find(catalogue(), id, &CatalogueEntry::id);
    return found == catalogue().end() ? nullptr : &*found;
}

} // namespace cebag
