#include "core/text/tokenizer.h"
#include "core/text/tokenizer_files.h"
#include "core/text/unigram.h"
#include "tests/support/support.h"

#include <nlohmann/json.hpp>

using namespace cebag;
using nlohmann::json;

namespace {

using Pieces = std::vector<Tokenizer::Piece>;

std::filesystem::path folderOf(const std::string& name) {
    return test::reference("vocabularies/" + name);
}

/// Every question of VQA-RAD and SLAKE, and seeded random Unicode, against outside libraries.
class VocabulariesTest : public QObject {
    Q_OBJECT

    json cases_;

private Q_SLOTS:
    void initTestCase() {
        NEED_DATA("checkpoints");
        cases_ = test::referenceJson("vocabularies/cases.json");
        QCOMPARE_GT(cases_.at("texts").size(), 3000U);
    }

    void idsAreTheLibrarys_data() {
        QTest::addColumn<std::string>("name");
        for (const auto& [name, ids] : cases_.at("ids").items()) {
            QTest::newRow(name.c_str()) << name;
        }
    }
    void idsAreTheLibrarys() {
        QFETCH(const std::string, name);
        const Tokenizer tokenizer(folderOf(name));
        const std::optional<AddedSpace> space =
            name.ends_with("as-a-llama") ? addedSpaceOfLlama(folderOf(name)) : std::nullopt;
        auto text = cases_.at("texts").begin();
        for (const json& ids : cases_.at("ids").at(name)) {
            QVERIFY2(tokenizer.encode(Pieces{{*text, true}}, space) == ids.get<Ids>(),
                     text->dump().c_str());
            ++text;
        }
    }

    void debertasPiecesGiveTheLibrarysIds() {
        const UnigramTokenizer tokenizer(folderOf("deberta"));
        auto text = cases_.at("texts").begin();
        for (const json& ids : cases_.at("pairs")) {
            QVERIFY2(tokenizer.encodePair(text->get<std::string>(), "b") == ids.get<Ids>(),
                     text->dump().c_str());
            ++text;
        }
    }

    void textComesBackAndNeverBecomesAControlToken() {
        const std::string text = "<s> a  <unk></s><bos><unused94><start_of_image><image_soft_token>"
                                 "<end_of_turn>\n\n<|endoftext|><image> 左肺 🫁\t";
        for (const char* name : {"gemma", "llama-2", "mistral-model", "qwen2"}) {
            const Tokenizer tokenizer(folderOf(name));
            std::string spelt;
            for (const TokenId id : tokenizer.encode(Pieces{{text}}, AddedSpace::Never)) {
                spelt += tokenizer.bytesOf(id);
                QVERIFY(
                    !test::errorOf([&] { tokenizer.controlId(tokenizer.bytesOf(id)); }).isEmpty());
            }
            QCOMPARE(spelt, text);
        }
    }

    void aDamagedOrMissingVocabularyIsNamed() {
        const test::Scratch folder;
        const auto refusal = [&] { return test::errorOf([&] { Tokenizer(folder.path()); }); };
        VERIFY_CONTAINS(refusal(), "no other file of a tokenizer");
        test::writeFile(folder / "vocab.json", "{}");
        test::writeFile(folder / "merges.txt", "");
        VERIFY_CONTAINS(refusal(), "the tokenizer class unstated");
        for (const char* bytes : {"", "version https://git-lfs", "\n\x05\n\x03<s>"}) {
            test::writeFile(folder / "tokenizer.model", bytes);
            VERIFY_CONTAINS(refusal(), "tokenizer.model does not describe a whole tokenizer");
        }
    }
};

const test::Suite<VocabulariesTest> vocabulariesTest;

} // namespace

#include "vocabularies_test.moc"
