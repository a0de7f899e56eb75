#include "core/inference/catalogue.h"

#include "core/domain/paper.h"

#include <algorithm>

namespace cebag {

const std::vector<CatalogueEntry>& catalogue() {
    constexpr const char* gemma = "Gemma3ForConditionalGeneration";
    constexpr const char* llava = "LlavaForConditionalGeneration";
    constexpr const char* smolVlm = "Idefics3ForConditionalGeneration";
    static const std::vector<CatalogueEntry> entries{
        {"MedGemma 4B", paper::medGemma, gemma, 8'600'000'000, true, true},
        {"MedGemma 1.5 4B", paper::medGemma15, gemma, 8'600'000'000, true, true},
        {"LLaVA-Med 1.5 7B", paper::llavaMed, llava, 15'100'000'000, true},
        {"HuatuoGPT-Vision 7B", paper::huatuo, llava, 15'900'000'000, true},
        {"SmolVLM 500M", starterModel, smolVlm, 1'015'000'000},
        {"SmolVLM 256M", "HuggingFaceTB/SmolVLM-256M-Instruct", smolVlm, 513'000'000}};
    return entries;
}

const CatalogueEntry* findInCatalogue(const std::string& id) {
    const auto found = std::ranges::find(catalogue(), id, &CatalogueEntry::id);
    return found == catalogue().end() ? nullptr : &*found;
}

} // namespace cebag
