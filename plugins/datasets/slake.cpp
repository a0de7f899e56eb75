#include "core/text/unicode.h"
#include "plugins/datasets/names.h"
#include "plugins/datasets/published.h"
#include "plugins/datasets/readers.h"

namespace cebag::datasets {

namespace {

class Slake : public PublishedDataset {
public:
    std::string name() const override { return "SLAKE"; }
    std::string hubId() const override { return "BoKelvin/SLAKE"; }

protected:
    std::string publishedForm() const override { return R"(\d{1,5} xmlab\d{1,3}/source\.jpg)"; }

    std::string imageNameOf(const std::string& name) const override { return name; }

    bool isParquetOnHub() const override { return false; }

    std::optional<ListKind> kindOf(const Entry& file) const override {
        const std::string split = splitWithin(file.name());
        if (split.empty() || !folded(file.name()).ends_with(".json")) {
            return std::nullopt;
        }
        // Any dataset may have a test.json.
        const std::string start = file.file().readStart(4096);
        if (start.find("\"q_lang\"") == std::string::npos ||
            start.find("\"img_name\"") == std::string::npos) {
            return std::nullopt;
        }
        // The published "test.json" goes before someone's "test_english.json".
        return ListKind{split, static_cast<int>(file.name().size())};
    }

    std::vector<Draft> draftsOf(const Table& list, const Entry& file) const override {
        const std::size_t id = column(list, file, {"qid"});
        const std::size_t image = column(list, file, {"img_name"});
        const std::size_t question = column(list, file, {"question"});
        const std::size_t answer = column(list, file, {"answer"});
        const std::size_t language = column(list, file, {"q_lang"});
        const std::size_t type = column(list, file, {"answer_type"});
        const std::size_t content = columnIfAny(list, {"content_type"});
        const std::string split = splitWithin(file.name());
        std::vector<Draft> drafts;
        for (const Row& row : list.rows) {
            Draft& draft = drafts.emplace_back(row, row[question], row[answer]);
            draft.images = imagesIn(row, image);
            draft.item.id = trimmed(row[id]);
            draft.item.split = split;
            draft.item.language = plain(row[language]);
            draft.item.closed = plain(row[type]) == "closed";
            draft.item.type = row[content] == "KG" ? "Knowledge" : trimmed(row[content]);
        }
        return drafts;
    }
};

} // namespace

std::shared_ptr<const DatasetReader> slake() {
    return std::make_shared<Slake>();
}

} // namespace cebag::datasets
