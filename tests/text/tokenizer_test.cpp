#include "core/text/tokenizer.h"
#include "core/text/unicode.h"
#include "tests/support/support.h"

#include <nlohmann/json.hpp>

using namespace cebag;
using nlohmann::json;

namespace {

using Pieces = std::vector<Tokenizer::Piece>;

/// Compares with the tokenizers library, on a real vocabulary.
class TokenizerTest : public QObject {
    Q_OBJECT

    Tokenizer tokenizer_{test::reference("text")};
    json cases_ = test::referenceJson("text/cases.json");

    std::string spelled(const Ids& ids) const {
        CharacterStream characters;
        std::string text;
        for (const TokenId id : ids) {
            text += characters.push(tokenizer_.bytesOf(id));
        }
        return text + characters.finish();
    }

private Q_SLOTS:
    void encodesAsTheLibraryDoes() {
        for (const std::string kind : {"texts", "markup"}) {
            QVERIFY(!cases_.at(kind).empty());
            for (const json& expected : cases_.at(kind)) {
                const Ids ids = tokenizer_.encode(Pieces{{expected.at("text"), kind == "markup"}});
                QVERIFY2(ids == expected.at("ids").get<Ids>(), expected.at("text").dump().c_str());
                QCOMPARE(spelled(ids), expected.at("decoded").get<std::string>());
            }
        }
    }

    void spellsAnyOutputAsTheLibraryDoes() {
        QVERIFY(!cases_.at("outputs").empty());
        for (const json& expected : cases_.at("outputs")) {
            QCOMPARE(spelled(expected.at("ids")), expected.at("decoded").get<std::string>());
        }
    }

    void controlTokensInAQuestionStayText() {
        for (const std::string control : {"<image>", "<end_of_utterance>", "<|im_start|>"}) {
            const TokenId id = tokenizer_.controlId(control);
            QCOMPARE(tokenizer_.encode(Pieces{{control, true}}), Ids{id});
            for (const Pieces& pieces :
                 {Pieces{{control}}, Pieces{{"<", true}, {control.substr(1)}},
                  Pieces{{"<"}, {control.substr(1), true}}}) {
                const Ids ids = tokenizer_.encode(pieces);
                QCOMPARE(std::ranges::count(ids, id), 0);
                QCOMPARE(spelled(ids), control);
            }
        }
    }

    void wordsMergeAcrossPieces() {
        QCOMPARE(tokenizer_.encode(Pieces{{"User: ", true}, {"Is the lu"}, {"ng clear?"}}),
                 tokenizer_.encode(Pieces{{"User: Is the lung clear?"}}));
    }

    void invalidBytesBecomeReplacements() {
        QCOMPARE(spelled(tokenizer_.encode(Pieces{{"5 \xB5m"}})), "5 \uFFFDm");
    }

    void unassignedIdsSpellNothing() {
        QCOMPARE(tokenizer_.bytesOf(1'000'000), "");
        QCOMPARE(tokenizer_.bytesOf(-1), "");
    }
};

const test::Suite<TokenizerTest> tokenizerTest;

} // namespace

#include "tokenizer_test.moc"
