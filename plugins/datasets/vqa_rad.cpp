#include "core/text/unicode.h"
#include "plugins/datasets/names.h"
#include "plugins/datasets/published.h"
#include "plugins/datasets/readers.h"

namespace cebag::datasets {

namespace {

/// A question with several codes, such as "POS, PRES", counts under its first.
std::string typeOf(std::string_view codes) {
    // Two are the dataset's own slips.
    static const std::map<std::string, std::string> words{
        {"abn", "Abnormality"}, {"atrib", "Attribute"}, {"attrib", "Attribute"},
        {"color", "Colour"},    {"count", "Count"},     {"modality", "Modality"},
        {"organ", "Organ"},     {"other", "Other"},     {"plane", "Plane"},
        {"pos", "Position"},    {"pres", "Presence"},   {"prse", "Presence"},
        {"size", "Size"}};
    const std::string_view first = codes.substr(0, codes.find(','));
    const auto found = words.find(plain(first));
    return found == words.end() ? trimmed(first) : found->second;
}

class VqaRad : public PublishedDataset {
public:
    std::string name() const override { return "VQA-RAD"; }
    std::string hubId() const override { return "flaviagiammarino/vqa-rad"; }

protected:
    std::string publishedForm() const override { return R"(\d{1,4} (\S*/)?synpic\d{1,6}\.jpg)"; }

    std::optional<ListKind> kindOf(const Entry& file) const override {
        const std::string given = plain(file.name());
        if (given == plain("VQA_RAD Dataset Public.json")) {
            return ListKind{.rank = 0};
        }
        if (given == plain("VQA_RAD Dataset Public.xlsx")) {
            return ListKind{.rank = 1};
        }
        return std::nullopt;
    }

    std::vector<Draft> draftsOf(const Table& list, const Entry& file) const override {
        // The JSON's header, then the workbook's.
        const std::size_t id = column(list, file, {"qid", "QID_unique"});
        const std::size_t phrasing = column(list, file, {"phrase_type", "QID_para"});
        const std::size_t image = column(list, file, {"image_name", "IMAGEID"});
        const std::size_t question = column(list, file, {"question"});
        const std::size_t answer = column(list, file, {"answer"});
        const std::size_t type = columnIfAny(list, {"question_type", "Q_TYPE"});
        std::vector<Draft> drafts;
        for (const Row& row : list.rows) {
            Draft& draft = drafts.emplace_back(row, row[question], row[answer]);
            draft.item.id = trimmed(row[id]);
            draft.item.type = typeOf(row[type]);
            draft.images = imagesIn(row, image);
            if (const std::string phrase = plain(row[phrasing]); !phrase.empty()) {
                draft.item.split = phrase.starts_with("test") ? "test" : "train";
            }
        }
        return drafts;
    }
};

} // namespace

std::shared_ptr<const DatasetReader> vqaRad() {
    return std::make_shared<VqaRad>();
}

} // namespace cebag::datasets
