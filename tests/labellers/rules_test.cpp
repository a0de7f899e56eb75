#include "core/clinical/lexicon.h"
#include "core/tables/table.h"
#include "plugins/labellers/labellers.h"
#include "tests/labellers/scripted.h"
#include "tests/support/support.h"

#include <QDir>
#include <QElapsedTimer>
#include <QRegularExpression>

#include <random>

using namespace cebag;
using namespace cebag::clinical;
using test::Scripted;

namespace {

constexpr Entailment entailed{0.98F, 0.01F, 0.01F};
constexpr Entailment contradicted{0.01F, 0.01F, 0.98F};

Label matched(const std::string& question, const std::string& reference,
              const std::string& answer) {
    return Scripted().label(labellers::match()->grader({}), question, {reference}, answer);
}

Grader automatic() {
    return labellers::automatic()->grader({});
}

/// The model-labelled cases that the rules were developed on.
std::vector<Row> cases() {
    return readTables(File(QFINDTESTDATA("rules.csv").toStdString())).at(0).rows;
}

/// The terms that a lexicon file uses as meanings.
QStringList meaningsIn(const QString& name) {
    QFile file(":/lexicon/" + name);
    const QString text =
        file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
    QStringList found;
    for (const QString& line : QString(text).replace("\n ", " ").split('\n')) {
        const bool inItems = name == "kinds.txt" || name == "opposites.txt";
        if (!line.startsWith('#') && !line.startsWith("@clinical")) {
            found += line.section('=', inItems ? 1 : 0, inItems ? 1 : 0)
                         .split(QRegularExpression("[ ,~]"), Qt::SkipEmptyParts);
        }
    }
    return found.filter(QRegularExpression("^[a-z]"));
}

class RulesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void labelsTheDevelopmentCases_data() {
        QTest::addColumn<Row>("row");
        for (const Row& row : cases()) {
            QTest::addRow("%zu %s", row.number, row.cells.at(2).c_str()) << row;
        }
    }

    void labelsTheDevelopmentCases() {
        QFETCH(const Row, row);
        const std::string& expected = row.cells.at(3);
        const Label label = matched(row.cells[0], row.cells[1], row.cells[2]);
        QCOMPARE(label.hallucinated, std::optional(expected != "right"));
        QVERIFY2(expected != "wrong" || label.score == 0, label.note.c_str());
        QVERIFY2(expected != "partial" || label.score > 0, label.note.c_str());

        Scripted sure;
        sure.entailment = entailed;
        const Label joined = sure.label(automatic(), row.cells[0], {row.cells[1]}, row.cells[2]);
        QCOMPARE(joined.score, expected == "open" ? 1 : label.score);
    }

    void everyMeaningInTheLexiconCanBeReached() {
        QStringList lost;
        for (const char* name :
             {"chinese.txt", "grammar.txt", "kinds.txt", "opposites.txt", "synonyms.txt"}) {
            QVERIFY(meaningsIn(name).size() > 10);
            for (const QString& meaning : meaningsIn(name)) {
                const std::vector<Word> words = wordsOf(meaning.toStdString());
                const Phrase phrase = phraseAt(words);
                const auto isItself = [&](const Sense& sense) {
                    return sense.key.starts_with(words[0].stem);
                };
                if (phrase.length > 0 && !std::ranges::any_of(phrase.senses, isItself)) {
                    lost += meaning;
                }
            }
        }
        QCOMPARE(lost.join(' '), "may"); // The month is told from the verb by its place.
    }

    void aFullerAnswerEarnsMore() {
        double last = -1;
        for (const char* answer :
             {"Right lung", "Lung", "Left lung", "Left lower lung", "Left lower lung nodule"}) {
            const double score =
                matched("What is seen?", "nodule in the left lower lung", answer).score;
            QVERIFY2(score > last, answer);
            last = score;
        }
        QCOMPARE(last, 1.0);
    }

    void theNoteNamesWhatDecided() {
        QCOMPARE(matched("How big?", "5 cm", "About 5 mm.").note,
                 R"("about 5 mm" contradicts "5 cm".)");
    }

    void unitsConvertAndNeverStandIn() {
        std::mt19937 random(5); // NOLINT(bugprone-random-generator-seed)
        for (int i = 0; i < 200; ++i) {
            const int size = std::uniform_int_distribution(1, 999)(random);
            const std::string cm = std::to_string(size / 10) + "." + std::to_string(size % 10);
            const std::string lead = i % 2 == 0 ? "It is " : "Roughly ";
            QCOMPARE(matched("How big?", cm + " cm", lead + std::to_string(size) + "mm").score,
                     1.0);
            QCOMPARE(matched("How big?", cm + " cm", lead + cm + " mm").score, 0.0);
            QCOMPARE(matched("How big?", cm + " cm", std::to_string(size + 1) + " mm").score, 0.0);
        }
    }

    void anyReferenceWillDo() {
        Scripted services;
        QCOMPARE(
            services.label(automatic(), "What is it?", {"", "blockage", "a plug"}, "Plugs.").score,
            1.0);
        QVERIFY(services.pairs.empty());
    }

    void nothingToCompareGivesNoLabel() {
        Scripted services;
        for (const auto& labeller :
             {labellers::match(), labellers::nli(), labellers::automatic(), labellers::judge()}) {
            const Grader grader = labeller->grader({});
            QCOMPARE(services.label(grader, "Where?", {}, "Left"),
                     Label::none("There is no reference."));
            QCOMPARE(services.label(grader, "Where?", {" "}, "Left"),
                     Label::none("There is no reference."));
            QCOMPARE(services.label(grader, "Where?", {"Left"}, "\u00A0\n"),
                     Label::none("The answer is empty."));
        }
        QVERIFY(services.pairs.empty() && services.chats.empty());
    }

    void aFailedCallGivesNoLabel() {
        Scripted services;
        services.entailment = Error("It is too long.", "Shorten it.");
        for (const Grader& grader : {automatic(), labellers::nli()->grader({})}) {
            // The first reference is contradicted, but the second might have made it right.
            const Label label = services.label(grader, "What is seen?", {"left", "a bezoar"},
                                               "A hairball on the right");
            QCOMPARE(label, Label::none("The NLI model failed. It is too long."));
        }
    }

    void nliWeighsAnImpliedYesOrNo() {
        Scripted services;
        services.entailment = contradicted;
        const auto score = [&](const char* reference) {
            return services
                .label(automatic(), "Is there a tortuous aorta?", {reference},
                       "The aorta is straight.")
                .score;
        };
        QCOMPARE(score("no"), 1.0);
        QCOMPARE(score("yes"), 0.0);
        QCOMPARE(services.pairs.at(0).hypothesis, "There is a tortuous aorta.");
    }

    void medicineIsHeldToMoreThanGeneralKnowledge() {
        Scripted services;
        QCOMPARE(services.label(automatic(), "Who wrote Emma?", {"Jane Austen"}, "Austen").score,
                 1.0);
        QVERIFY(services.label(automatic(), "What is this?", {"Lewy neurite"}, "A neurite").score <
                1);
        services.entailment = Entailment{0.8F, 0.1F, 0.1F};
        QCOMPARE(services.label(automatic(), "Who wrote Emma?", {"A novelist"}, "An author").score,
                 1.0);
        QVERIFY(services.label(automatic(), "What is this?", {"A bezoar"}, "A bolus").score < 1);
        services.entailment = contradicted;
        QCOMPARE(
            services.label(automatic(), "Who wrote Emma?", {"Jane Austen"}, "Tom Austen").score,
            0.0);
    }

    void nliAloneHasNoRules() {
        Scripted services;
        services.entailment = entailed;
        QCOMPARE(
            services.label(labellers::nli()->grader({}), "Which side", {"left"}, "right").score,
            1.0);
        QVERIFY(services.pairs.at(0) == (TextPair{"Which side? right", "Which side? left"}));
    }

    void aLabelDoesNotDependOnItsCompany() {
        std::vector<Answered> answers;
        for (const Row& row : cases()) {
            answers.push_back(
                {.question = row.cells[0], .references = {row.cells[1]}, .answer = row.cells[2]});
        }
        std::ranges::shuffle(answers, std::mt19937(1)); // NOLINT(bugprone-random-generator-seed)
        Scripted services;
        const std::vector<Label> labels = automatic()(answers, services, {});
        QCOMPARE(labels.size(), answers.size());
        for (std::size_t i = 0; i < answers.size(); ++i) {
            QCOMPARE(labels[i], automatic()({&answers[i], 1}, services, {}).at(0));
        }
    }

    void anyTextGetsASoundLabel() {
        const QStringList pieces =
            QString(
                "no|not|yes|or|and|,|.|:|-|/|left|both|5|1,5|3+4|cm|x|IV|L4|2020|<|about|to|half|"
                "hundred|point|non|A|may|absent|lung|不|肺|\n|hyper|between|9999999999999999999")
                .split('|');
        std::mt19937 random(2); // NOLINT(bugprone-random-generator-seed)
        const auto text = [&] {
            std::string made = random() % 9 == 0 ? "\xFF" : "";
            for (auto n = random() % 7; n > 0; --n) {
                made += pieces[static_cast<qsizetype>(random()) % pieces.size()].toStdString() +
                        (random() % 3 == 0 ? "" : " ");
            }
            return made;
        };
        for (int i = 0; i < 10000; ++i) {
            const std::string question = text();
            const std::string reference = text() + "a";
            const Label label = matched(question, reference, text());
            QVERIFY(label.score >= 0 && label.score <= 1 && !label.note.empty());
            QCOMPARE(matched(question, reference, reference).score, 1.0);
        }
    }

    void timeGrowsWithTheAnswersLength_data() {
        QTest::addColumn<QString>("piece");
        for (const char* piece : {"left lung, ", "no mass or ", "the left is not affected. ", "a",
                                  "1,", "5 x ", "肺", "hyper ", "sub super "}) {
            QTest::newRow(piece) << piece;
        }
    }

    void timeGrowsWithTheAnswersLength() {
        QFETCH(const QString, piece);
        const auto nanoseconds = [&](int repeats) {
            qint64 least = std::numeric_limits<qint64>::max();
            for (int i = 0; i < 3; ++i) {
                QElapsedTimer timer;
                timer.start();
                matched("Where is the mass?", "left lung, 5 cm",
                        piece.repeated(repeats).toStdString());
                least = std::min(least, timer.nsecsElapsed());
            }
            return least;
        };
        // Sixteen times the text would take 256 times as long if the time were quadratic.
        QCOMPARE_LT(nanoseconds(8000), 80 * nanoseconds(500) + 20'000'000);
    }

    void aStopRequestCancels() {
        const std::stop_source source;
        source.request_stop();
        Scripted services;
        const std::vector<Answered> answers{{.references = {"yes"}, .answer = "no"}};
        QVERIFY_THROWS_EXCEPTION(Cancelled, automatic()(answers, services, source.get_token()));
    }
};

const test::Suite<RulesTest> rulesTest;

} // namespace

#include "rules_test.moc"
