#include "app/cli/model_options.h"

#include "app/cli/terminal.h"

namespace cebag::cli {

std::vector<Option> ModelOptions::engineOptions() {
    return {{"--download", "", "Fetch from the hub whatever is not on this machine", &download_},
            {"--precision",
             "P",
             "auto is the fastest that is faithful; int8 is smaller and faster, but less exact",
             &precision_,
             false,
             {"auto", "float32", "bfloat16", "int8"}},
            {"--device", "D",
             "auto (a GPU if there is one), cpu, cuda, cuda:1, or several with commas", &device_},
            {"--threads", "N", "For each device; by default the cores are shared out", &threads_}};
}

std::vector<Option> ModelOptions::options() {
    std::vector<std::string> protocolNames;
    for (const Protocol& known : protocols()) {
        protocolNames.push_back(known.name);
    }
    return joined(
        {{{"--model", "MODEL", "A folder, or the hub id of a downloaded model", &model_, true},
          {"--adapter", "DIR", "A PEFT LoRA adapter to put on top of the model", &adapter_}},
         engineOptions(),
         {{"--max-new-tokens", "N", "Cut the answer after this many; default 200", &maxNewTokens_},
          {"--protocol", "P", "How the question is put and scored", &protocol_, false,
           protocolNames},
          {"--system", "TEXT", "Replace the protocol's system text; empty for none", &system_},
          {"--instruction", "TEXT", "Replace the text just before the question", &instruction_},
          {"--tiles", "", "Show the model tiles as well as the whole image: finer, and slower",
           &tiles_},
          {"--ct", "HOW", "Whether Gemma 3 sees CT in three windows; auto does so for MedGemma 1.5",
           &ct_, false, ctInputNames()}}});
}

engine::Options ModelOptions::engine() const {
    return {engine::precisionNamed(precision_), device_, threads_.value_or(0)};
}

std::string ModelOptions::model() const {
    if (model_.empty() && !adapter_.empty()) {
        throw UsageError("--adapter needs --model.", "In a grid, write 'MODEL + ADAPTER'.");
    }
    return withAdapter(model_, adapter_);
}

ModelSource ModelOptions::find(const std::string& model, const Registry& registry,
                               bool runsHere) const {
    const hub::Settings hub = hub::Settings::fromEnvironment();
    return download_ && !isOnThisMachine(model, hub)
               ? pull(model, registry, runsHere ? std::optional(engine()) : std::nullopt)
               : locateModel(model, hub);
}

Protocol ModelOptions::protocol() const {
    Protocol chosen = *findProtocol(protocol_);
    chosen.system = system_.value_or(chosen.system);
    chosen.instruction = instruction_.value_or(chosen.instruction);
    chosen.maxNewTokens = maxNewTokens_.value_or(chosen.maxNewTokens);
    chosen.tiles = tiles_;
    chosen.ct = ctInputNamed(ct_);
    return chosen;
}

std::unique_ptr<Model>
ModelOptions::load(const Registry& registry,
                   const std::function<void(const ModelSource&)>& check) const {
    const engine::Options options = engine();
    engine::resolve(options); // A device that is not there is refused before any download.
    const ModelSource source = find(model(), registry);
    requireFit(protocol(), registry.familyOf(source.folder).recipeOf(source.folder));
    check(source);
    auto loaded = std::make_unique<Model>(registry, source, options, nullptr, std::stop_token());
    if (!system_.value_or("").empty() && !loaded->info().takesSystem) {
        printNote("This model has no system turn, so it is not given --system. Use --instruction.");
    }
    return loaded;
}

ModelSource pull(const std::string& id, const Registry& registry,
                 const std::optional<engine::Options>& toRunWith) {
    const hub::Settings hub = hub::Settings::fromEnvironment();
    Meter meter;
    bool announced = false;
    const auto onProgress = [&](const hub::Progress& progress) {
        if (!std::exchange(announced, true)) {
            printNote("Fetching " + baseOf(id) + " into " + hub.cache.string());
        }
        meter.show(progress);
    };
    return fetchModel(id, hub, registry, onProgress, {}, toRunWith);
}

} // namespace cebag::cli
