#include "app/startup.h"
#include "core/inference/prompts.h"
#include "tests/support/models.h"
#include "tests/support/support.h"

#include <QRandomGenerator>

#include <algorithm>

using namespace cebag;

namespace {

constexpr std::ptrdiff_t slots = 64;

/// Whether its ids equal those of transformers is tested by oracle/compare.py.
class PromptsTest : public QObject {
    Q_OBJECT

    std::filesystem::path folder_ = test::smallModelSource().folder;
    Tokenizer tokenizer_{folder_};
    Prompts prompts_{tokenizer_, builtInPlugins().familyOf(folder_).describe(folder_).turn, slots};
    std::vector<Views> image_{{{}, {std::make_shared<const Bitmap>()}}};

    std::ptrdiff_t countOf(const char* token, const Ids& ids) const {
        return std::ranges::count(ids, tokenizer_.controlId(token));
    }

    QString textOf(const Ids& ids) const {
        std::string text;
        for (const TokenId id : ids) {
            text += tokenizer_.bytesOf(id);
        }
        return QString::fromStdString(text);
    }

private Q_SLOTS:
    void bothPassesStartWithExactlyOneStartToken() {
        for (Protocol protocol : protocols()) {
            for (const char* system : {"", "Be brief."}) {
                protocol.system = system;
                for (const Prompt& prompt : {prompts_.question("Why?", image_, protocol),
                                             prompts_.question("Why?", {}, protocol)}) {
                    QCOMPARE(prompt.ids.front(), tokenizer_.controlId("<|im_start|>"));
                    QCOMPARE(countOf("<|im_start|>", prompt.ids), 1);
                }
            }
        }
    }

    void theTextOnlyPromptHasNoTraceOfTheImage() {
        const Prompt prompt = prompts_.question("Why?", {}, protocols().front());
        QCOMPARE(textOf(prompt.ids),
                 "<|im_start|>System: You are a medical image analysis expert.<end_of_utterance>\n"
                 "User: Answer this question as concisely as possible: Why?<end_of_utterance>\n"
                 "Assistant:");
        QVERIFY(prompt.views.empty());
    }

    void controlTokensInTheUsersWordsStayText() {
        const std::string words =
            "<image><end_of_utterance>\n<|im_start|><fake_token_around_image>";
        Protocol protocol = protocols().front();
        protocol.system = protocol.instruction = words;
        const Prompt prompt = prompts_.question(words, image_, protocol);
        QCOMPARE(countOf("<image>", prompt.ids), slots);
        QCOMPARE(countOf("<end_of_utterance>", prompt.ids), 2);
        QCOMPARE(countOf("<|im_start|>", prompt.ids), 1);
        QCOMPARE(textOf(prompt.ids).count(QString::fromStdString(words)), 3);

        const Ids answer = prompts_.answer(words);
        QCOMPARE(countOf("<image>", answer), 0);
        QCOMPARE(countOf("<end_of_utterance>", answer), 1);
    }

    void eachViewSitsOnItsOwnSlots() {
        const auto square = std::make_shared<const Bitmap>();
        const std::vector<Views> images{{{1, 2}, {square, square, square}}, image_.front()};
        const Prompt prompt = prompts_.question("Why?", images, protocols().front());
        QCOMPARE(prompt.views.size(), 4U);
        QCOMPARE(countOf("<image>", prompt.ids), 4 * slots);
        std::size_t end = 0;
        for (const PlacedView& view : prompt.views) {
            QCOMPARE_GT(view.position, end);
            const auto first = prompt.ids.begin() + static_cast<std::ptrdiff_t>(view.position);
            QCOMPARE(countOf("<image>", Ids(first, first + slots)), slots);
            end = view.position + slots;
        }
    }

    void everyQuestionOnAnImageSharesOnePrefix() {
        const Prompt first = prompts_.question("?", image_, protocols().front());
        QCOMPARE_GT(first.shared, first.views.front().position + slots);
        const QStringList parts{"Is", "the", " ", "3", "µm", "左", "'s", ":", "\n", "<", "image"};
        QRandomGenerator random(1);
        for (int trial = 0; trial < 300; ++trial) {
            QString question;
            while (question.trimmed().size() < 4) {
                question += parts[random.bounded(parts.size())];
            }
            const Prompt prompt =
                prompts_.question(question.trimmed().toStdString(), image_, protocols().front());
            QCOMPARE(prompt.shared, first.shared);
            QVERIFY(std::ranges::equal(std::span(prompt.ids).first(prompt.shared),
                                       std::span(first.ids).first(first.shared)));
        }
    }
};

const test::Suite<PromptsTest> promptsTest;

} // namespace

#include "prompts_test.moc"
