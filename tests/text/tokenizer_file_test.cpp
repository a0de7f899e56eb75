#include "core/text/tokenizer.h"
#include "tests/support/support.h"

#include <nlohmann/json.hpp>

using namespace cebag;
using nlohmann::json;

namespace {

/// Visible ASCII has its own codes as ids.
json tinyDescription() {
    json description = json::parse(R"({
        "normalizer": null,
        "pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": false},
        "added_tokens": [{"id": 300, "content": "<s>", "special": true, "lstrip": false},
                         {"id": 301, "content": "<s>>", "special": false}],
        "model": {"type": "BPE", "dropout": null, "continuing_subword_prefix": "",
                  "vocab": {"Ġ": 32, "bc": 200, "ab": 201, "aa": 202, "12": 203},
                  "merges": [["b", "c"], ["a", "b"], ["a", "a"], ["1", "2"]]}})");
    for (char letter = '!'; letter <= '~'; ++letter) {
        description["model"]["vocab"][std::string(1, letter)] = int{letter};
    }
    return description;
}

std::string tinyWith(const char* pointer, const char* value) {
    json description = tinyDescription();
    description[json::json_pointer(pointer)] = json::parse(value);
    return description.dump();
}

class TokenizerFileTest : public QObject {
    Q_OBJECT

    test::Scratch folder_;

    Tokenizer load(const std::string& bytes) const {
        test::writeFile(folder_ / "tokenizer.json", bytes);
        return Tokenizer(folder_.path());
    }

    Ids encode(const std::string& bytes, const char* markup) const {
        return load(bytes).encode(std::vector<Tokenizer::Piece>{{markup, true}});
    }

private Q_SLOTS:
    void readsBothSpellingsOfMerges() {
        for (const std::string& bytes :
             {tinyDescription().dump(), tinyWith("/model/merges", R"(["b c", "a b", "a a"])")}) {
            QCOMPARE(encode(bytes, "abc aaa"), (Ids{'a', 200, ' ', 202, 'a'}));
        }
    }

    void theLongestControlTokenWins() {
        QCOMPARE(encode(tinyDescription().dump(), "<s>><s>"), (Ids{301, 300}));
    }

    void anAddedWordIsFoundInAnyText() {
        const Tokenizer tokenizer = load(tinyWith("/added_tokens/1/content", R"("bcd")"));
        QCOMPARE(tokenizer.encode(std::vector<Tokenizer::Piece>{{"ab"}, {"cd<s>"}}),
                 (Ids{'a', 301, '<', 's', '>'}));
    }

    void aTokenMayTakeTheSpaceBesideIt() {
        QCOMPARE(encode(tinyWith("/added_tokens/0/lstrip", "true"), "a  <s> a"),
                 (Ids{'a', 300, ' ', 'a'}));
        QCOMPARE(encode(tinyWith("/added_tokens/0/rstrip", "true"), "a <s>  a"),
                 (Ids{'a', ' ', 300, 'a'}));
    }

    void mergesNeverMakeAControlToken() {
        const Tokenizer tokenizer =
            load(tinyWith("/added_tokens/1", R"({"id": 202, "content": "aa", "special": true})"));
        QCOMPARE(tokenizer.encode(std::vector<Tokenizer::Piece>{{"aa"}}), (Ids{'a', 'a'}));
    }

    void followsTheDigitsStep() {
        const auto withDigits = [](const std::string& individual) {
            const std::string steps = R"({"type": "Sequence", "pretokenizers": [
                {"type": "Digits", "individual_digits": )" +
                                      individual + R"(}, {"type": "ByteLevel"}]})";
            return tinyWith("/pre_tokenizer", steps.c_str());
        };
        QCOMPARE(encode(withDigits("true"), "12"), (Ids{'1', '2'}));
        QCOMPARE(encode(withDigits("false"), "12"), Ids{203});
    }

    void refusals_data() {
        QTest::addColumn<std::string>("bytes");
        QTest::addColumn<QString>("cause");
        const auto row = [](const char* pointer, const char* value, const char* cause) {
            QTest::addRow("%s = %s", pointer, value) << tinyWith(pointer, value) << cause;
        };
        QTest::newRow("empty") << std::string() << "ends before";
        QTest::newRow("cut short") << tinyDescription().dump().substr(0, 500) << "ends before";
        QTest::newRow("Git LFS pointer") << std::string("version https") << "not valid JSON";
        row("", "[]", "whole tokenizer");
        row("/model/vocab", "{}", "whole tokenizer");
        row("/model/vocab/a", "null", "whole tokenizer");
        row("/model/vocab/a", "-1", "whole tokenizer");
        row("/model/merges", "null", "whole tokenizer");
        row("/model/merges/0", R"(["a"])", "whole tokenizer");
        row("/model/merges/0", R"(["x", "y"])", "not in its vocabulary");
        row("/model/type", R"("Unigram")", "Unigram");
        row("/model/byte_fallback", "true", "byte_fallback");
        row("/model/ignore_merges", "true", "ignore_merges");
        row("/normalizer", R"({"type": "NFKC"})", "normalizer NFKC");
        row("/pre_tokenizer", "null", "neither bytes");
        row("/pre_tokenizer/type", R"("Metaspace")", "Metaspace");
        row("/pre_tokenizer/add_prefix_space", "true", "add_prefix_space");
        row("/pre_tokenizer",
            R"({"type": "Split", "behavior": "Isolated", "pattern": {"Regex": "*"}})", "Split");
        row("/added_tokens/1", R"({"id": 301, "content": "effusion", "single_word": true})",
            "effusion");
    }

    void refusals() {
        QFETCH(const std::string, bytes);
        QFETCH(const QString, cause);
        const QString refusal = test::errorOf([&] { load(bytes); });
        VERIFY_CONTAINS(refusal, cause);
        VERIFY_CONTAINS(refusal, "tokenizer.json");
    }

    void namesAMissingControlToken() {
        VERIFY_CONTAINS(test::errorOf([&] { load(tinyDescription().dump()).controlId("<image>"); }),
                        "lacks the token <image>");
    }
};

const test::Suite<TokenizerFileTest> tokenizerFileTest;

} // namespace

#include "tokenizer_file_test.moc"
