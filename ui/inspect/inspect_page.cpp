#include "ui/inspect/inspect_page.h"

#include "ui/figures/convert.h"
#include "ui/inspect/answer_panel.h"
#include "ui/inspect/case_list.h"
#include "ui/inspect/case_words.h"
#include "ui/inspect/evidence_panel.h"
#include "ui/inspect/review_bar.h"
#include "ui/risk/risk_bar.h"
#include "ui/studies/study_browser.h"
#include "ui/studies/sweep_panel.h"
#include "ui/tokens/adviser.h"
#include "ui/viewer/image_panel.h"
#include "ui/viewer/image_tray.h"
#include "ui/viewer/image_view.h"
#include "ui/viewer/tag_browser.h"

#include <QAction>
#include <QBoxLayout>
#include <QMenu>
#include <QScopedValueRollback>
#include <QSplitter>
#include <QTabWidget>
#include <QToolButton>

namespace cebag::ui {

InspectPage::InspectPage(ModelService& service, RiskSession& risk, const DetectorSession& detectors,
                         const std::shared_ptr<ImageCache>& images)
    : service_(&service),
      table_(images, [this](const Case& source) { return distinctionOf(source, studies_); }),
      sweep_(service, table_),
      tabs_(new QTabWidget),
      list_(new CaseList(table_)),
      browser_(new StudyBrowser(studies_)),
      image_(new ImagePanel(images)),
      tray_(new ImageTray),
      sweepPanel_(new SweepPanel(sweep_)),
      tags_(new TagBrowser(this)),
      answer_(new AnswerPanel),
      showTags_(new QAction(tr("&Tags"), this)),
      gather_(new QAction(tr("&Gather"), this)),
      showEvidence_(new QAction(tr("&Evidence"), this)),
      sweepSlices_(new QAction(tr("&Ask along the series"), this)),
      conversation_(service, table_, *answer_, [this] { return imagesToAsk(); }),
      review_(new ReviewBar(conversation_, *answer_, table_, this)),
      risk_(new RiskBar(risk, service, conversation_, *answer_)),
      evidence_(new EvidencePanel(service, conversation_, *answer_, *image_)),
      adviser_(new Adviser(detectors, service, conversation_, *answer_)) {
    tabs_->setAccessibleName(tr("Cases or studies"));
    tabs_->setDocumentMode(true);
    for (const auto& [name, tab] :
         {std::pair<QString, QWidget*>(tr("Cases"), list_), {tr("Studies"), browser_}}) {
        tab->setContentsMargins(0, 6, 0, 0);
        tabs_->addTab(tab, name);
    }
    auto* splitter = new QSplitter;
    splitter->setChildrenCollapsible(false);
    splitter->setHandleWidth(10);
    auto* lists = new QWidget;
    auto* column = new QVBoxLayout(lists);
    column->setContentsMargins({});
    column->addWidget(tabs_, 1);
    column->addWidget(tray_);
    splitter->addWidget(lists);
    splitter->addWidget(makeViewer());
    auto* answers = new QWidget;
    auto* aboveReview = new QVBoxLayout(answers);
    aboveReview->setContentsMargins({});
    aboveReview->addWidget(answer_, 1);
    aboveReview->addWidget(risk_);
    aboveReview->addWidget(review_);
    splitter->addWidget(answers);
    splitter->setSizes({310, 480, 550});
    splitter->setStretchFactor(1, 2);
    splitter->setStretchFactor(2, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(8, 6, 8, 2);
    layout->addWidget(splitter);
    connectNavigation();
    connectTools();
}

InspectPage::~InspectPage() {
    // The widgets use the members, which would otherwise go first.
    answer_->disconnect(review_);
    delete adviser_;
    delete risk_;
    delete evidence_;
    steering_ = true;
    qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
}

QWidget* InspectPage::makeViewer() {
    showTags_->setShortcut(tr("Ctrl+T"));
    showTags_->setToolTip(tr("The image's DICOM tags"));
    gather_->setShortcut(tr("Ctrl+G"));
    gather_->setToolTip(tr("Set this image aside, to ask about several together"));
    sweepSlices_->setToolTip(tr("Put one question to a range of slices, and plot the score"));
    showEvidence_->setShortcut(tr("Ctrl+D"));
    showEvidence_->setToolTip(
        tr("See which parts of the image the answer rests on, by hiding them"));
    showEvidence_->setCheckable(true);
    evidence_->hide();
    connect(showEvidence_, &QAction::toggled, evidence_, &QWidget::setVisible);
    gather_->setCheckable(true);
    sweepSlices_->setCheckable(true);

    auto* tools = new QHBoxLayout;
    tools->setSpacing(4);
    for (QAction* action : QList{image_->windowMenu()->menuAction()} + imageActions()) {
        auto* button = new QToolButton;
        button->setDefaultAction(action);
        button->setPopupMode(QToolButton::InstantPopup);
        tools->addWidget(button);
    }
    tools->addStretch();
    auto* viewer = new QWidget;
    auto* layout = new QVBoxLayout(viewer);
    layout->setContentsMargins({});
    layout->addLayout(tools);
    layout->addWidget(image_, 1);
    layout->addWidget(evidence_);
    layout->addWidget(sweepPanel_);
    return viewer;
}

void InspectPage::connectNavigation() {
    connect(tabs_, &QTabWidget::currentChanged, this, &InspectPage::showTab);
    connect(list_, &CaseList::currentChanged, this, &InspectPage::showTab);
    connect(review_, &ReviewBar::nextWanted, this, [this] { step(1); });
    connect(review_, &ReviewBar::showWanted, this, &InspectPage::showEntry);
    connect(browser_, &StudyBrowser::chosen, this, &InspectPage::showSeries);
    connect(image_, &ImagePanel::indexChanged, this,
            [this] { isBrowsing() ? showSlice() : showContext(); });
    connect(image_, &ImagePanel::windowChanged, this, &InspectPage::showContext);
    connect(&conversation_, &Conversation::changed, this, &InspectPage::showContext);
    connect(&conversation_, &Conversation::adopted, this, [this](const EntryPointer& entry) {
        const QScopedValueRollback steering(steering_, true);
        list_->select(entry);
    });

    const auto addKey = [this](Qt::Key key, const QList<QWidget*>& widgets,
                               const std::function<void()>& work) {
        auto* action = new QAction(this);
        action->setShortcut(key);
        action->setShortcutContext(Qt::WidgetWithChildrenShortcut);
        connect(action, &QAction::triggered, this, work);
        for (QWidget* widget : widgets) {
            widget->addAction(action);
        }
    };
    addKey(Qt::Key_Up, {image_, browser_}, [this] { image_->step(-1); });
    addKey(Qt::Key_Down, {image_, browser_}, [this] { image_->step(1); });
    addKey(Qt::Key_PageUp, {image_, browser_}, [this] { stepSeries(-1); });
    addKey(Qt::Key_PageDown, {image_, browser_}, [this] { stepSeries(1); });
    list_->rows()->addActions(image_->keys());
    browser_->rows()->addActions(image_->keys());
}

void InspectPage::connectTools() {
    const auto followModel = [this] {
        const std::optional<ModelInfo>& model = service_->model();
        image_->setRecipe(model && model->sees ? std::optional(model->recipe) : std::nullopt,
                          conversation_.protocol());
    };
    connect(service_, &ModelService::changed, this, [=, this] {
        if (!service_->model()) {
            sweep_.stop();
            followModel();
        }
    });
    connect(&conversation_, &Conversation::startedOver, this, [=, this] {
        sweep_.clear();
        followModel();
    });

    connect(showTags_, &QAction::triggered, tags_, [this] {
        tags_->show();
        tags_->raise();
    });
    connect(gather_, &QAction::triggered, this, [this] {
        tray_->toggle(image_->forModel({image_->current()}).front());
        showTools();
    });
    connect(tray_, &ImageTray::changed, this, &InspectPage::warnOfMixedPatients);
    connect(tray_, &ImageTray::changed, this, &InspectPage::showTools);
    connect(tray_, &ImageTray::askWanted, this, [this](const Sources& images) {
        addEntries({std::make_shared<CaseEntry>(ownCollection(), Case{.images = images})}, nullptr);
        answer_->focusQuestion();
    });

    connect(sweepSlices_, &QAction::toggled, this, &InspectPage::showTools);
    connect(sweepPanel_, &SweepPanel::startWanted, this, &InspectPage::startSweep);
    connect(sweepPanel_, &SweepPanel::sliceWanted, image_, &ImagePanel::setIndex);
    connect(&sweep_, &Sweep::progressed, this, [this] {
        if (!isBrowsing() || conversation_.isBusy() || answer_->answerIsTouched()) {
            return;
        }
        // An answer that is on show is never replaced unasked, but at the end its rank has moved.
        if (answer_->showsEvidence()) {
            if (!sweep_.isRunning()) {
                conversation_.browse(conversation_.current());
            }
        } else if (const EntryPointer answered = answerForSlice()) {
            conversation_.browse(answered);
        }
    });
}

void InspectPage::showRunCases(const std::vector<EntryPointer>& entries) {
    review_->forget();
    table_.removeIf([](const EntryPointer& entry) { return entry->inRun.has_value(); });
    addEntries(entries, nullptr);
    list_->rows()->setFocus();
}

void InspectPage::addEntries(const std::vector<EntryPointer>& entries, const EntryPointer& shown) {
    if (!entries.empty()) {
        table_.add(entries);
        showEntry(shown ? shown : entries.front());
    }
}

void InspectPage::showEntry(const EntryPointer& entry) {
    {
        const QScopedValueRollback steering(steering_, true);
        tabs_->setCurrentWidget(list_);
        list_->select(EntryPointer(entry));
    }
    showCase();
}

void InspectPage::addDataset(const Dataset& dataset, const std::string& name) {
    const std::vector<EntryPointer> entries = entriesOf(dataset, name);
    const auto first = std::ranges::find_if(entries, [](const EntryPointer& entry) {
        return entry->source.split == "test" && entry->source.language != "zh";
    });
    addEntries(entries, first == entries.end() ? nullptr : *first);
    list_->rows()->setFocus();
}

void InspectPage::addImages(const Sources& images) {
    std::vector<EntryPointer> entries;
    for (const Source& image : images) {
        entries.push_back(std::make_shared<CaseEntry>(ownCollection(), Case{.images = {image}}));
    }
    addEntries(entries, nullptr);
    answer_->focusQuestion();
}

void InspectPage::addSeries(int opening, std::vector<Series> series) {
    const Source first =
        series.empty() ? nullptr : series.front().slices[firstSliceOf(series.front())].image;
    studies_.update(opening, std::move(series));
    browser_->refresh();
    // As more is read the first series' middle moves, and is followed until the user does anything.
    const bool untouched = opening == shownOpening_ && isBrowsing() &&
                           image_->current() == offered_ && answer_->question().isEmpty() &&
                           image_->view().display() == Display();
    if (first && untouched) {
        place_ = studies_.placeOf(first);
        showTab();
        offered_ = image_->current();
    } else if (first && opening > shownOpening_) {
        shownOpening_ = opening;
        place_ = studies_.placeOf(first);
        {
            const QScopedValueRollback steering(steering_, true);
            tabs_->setCurrentWidget(browser_);
        }
        showTab();
        offered_ = image_->current();
        image_->view().setFocus();
    } else if (place_) {
        // The slice on show stays, wherever it now comes in its series.
        place_ = studies_.placeOf(place_->image()).value_or(*place_);
        browser_->setCurrent(place_->series);
        if (isBrowsing()) {
            image_->setStack(imagesOf(*place_->series), place_->slice);
            sweepPanel_->setSeries(static_cast<int>(place_->series->slices.size()),
                                   sweepIsOfThisSeries());
        }
        showContext();
    }
}

void InspectPage::closeStudies() {
    const auto isOfAStudy = [this](const EntryPointer& entry) {
        return isTyped(entry->source) &&
               std::ranges::any_of(entry->source.images, [this](const Source& image) {
                   return studies_.placeOf(image).has_value();
               });
    };
    const bool leaveCase = isOfAStudy(list_->current());
    conversation_.cancelAll();
    sweep_.clear();
    tray_->clear();
    table_.removeIf(isOfAStudy);
    studies_.clear();
    place_.reset();
    lastSlice_.clear();
    browser_->refresh();
    showEntry(leaveCase ? table_.entries().front() : list_->current());
    studyQuestion_ = QString();
}

bool InspectPage::isBrowsing() const {
    return place_ && tabs_->currentWidget() == browser_;
}

Sources InspectPage::imagesToAsk() const {
    return image_->forModel(isBrowsing() ? Sources{image_->current()} : image_->stack());
}

void InspectPage::showTab() {
    if (steering_) {
        return;
    }
    if (place_ && isBrowsing()) {
        if (const std::optional<QString> draft = std::exchange(studyQuestion_, std::nullopt)) {
            answer_->setQuestion(*draft);
        }
        showPlace(*place_);
    } else if (list_->current()) {
        showCase();
    }
}

void InspectPage::showCase() {
    if (!studyQuestion_) {
        studyQuestion_ = answer_->question();
    }
    const EntryPointer next = list_->upcoming();
    image_->setStack(list_->current()->source.images, 0, next ? next->source.images : Sources());
    conversation_.open(list_->current(),
                       next && !next->findings.own ? next->source.images : Sources());
}

void InspectPage::showSeries(const std::shared_ptr<const Series>& series) {
    const int first = static_cast<int>(firstSliceOf(*series));
    const int last =
        lastSlice_.try_emplace(series->slices.front().image->name, first).first->second;
    showPlace({series, std::min(last, static_cast<int>(series->slices.size()) - 1)});
}

void InspectPage::showPlace(const Studies::Place& place) {
    place_ = place;
    browser_->setCurrent(place.series);
    image_->setStack(imagesOf(*place.series), place.slice);
    sweepPanel_->setSeries(static_cast<int>(place.series->slices.size()), sweepIsOfThisSeries());
    showSlice();
}

void InspectPage::showSlice() {
    if (!place_) {
        return;
    }
    place_->slice = image_->index();
    lastSlice_[place_->series->slices.front().image->name] = place_->slice;
    sweepPanel_->setSlice(place_->slice);
    const EntryPointer answered = answerForSlice();
    conversation_.browse(answered ? answered
                                  : std::make_shared<CaseEntry>(
                                        ownCollection(), Case{.images = {image_->current()}}));
}

/// The slice's latest answer to the question in the box, through whichever window; or null.
EntryPointer InspectPage::answerForSlice() const {
    return table_.findAnswered(image_->current(), answer_->question().trimmed().toStdString());
}

/// Everything around the image that depends on which it is, and on its answer.
void InspectPage::showContext() {
    const Source image = image_->current();
    const EntryPointer& entry = conversation_.current();
    image_->setPassage(entry ? qString(entry->source.passage) : QString());
    showTags_->setEnabled(image != nullptr);
    gather_->setEnabled(image != nullptr);
    if (entry && entry->source.images.empty()) {
        answer_->setScope(scopeOf(entry->source, studies_, std::nullopt));
        tags_->hide();
    }
    if (!image || !entry) {
        return;
    }
    const std::optional<Studies::Place> place = isBrowsing() ? place_ : studies_.placeOf(image);
    QString who =
        identifiersHidden_ && entry->source.id.empty() ? QString() : qString(shortName(*image));
    QStringList where;
    if (image_->stack().size() > 1) {
        where << tr("%1 of %2").arg(image_->index() + 1).arg(image_->stack().size());
    }
    if (place) {
        who = browser_->captionOf(*place->series);
        if (!isBrowsing() && place->series->slices.size() > 1) {
            where << tr("Slice %1 of %2").arg(place->slice + 1).arg(place->series->slices.size());
        }
        if (const auto position =
                place->series->slices.at(static_cast<std::size_t>(place->slice)).position) {
            where << tr("%1 mm").arg(formatNumber(*position, 1));
        }
    } else if (image->frame > 0) {
        where << tr("Frame %1").arg(image->frame + 1);
    }
    image_->setCaptions(who, where.join('\n'));

    const bool answered = entry->findings.shown() || conversation_.isBusy();
    image_->setModelImages(answered ? entry->source.images : imagesToAsk());
    answer_->setScope(answered ? scopeOf(entry->source, studies_, image_->view().display().window)
                               : QString());
    tags_->setSource(image);
    showTools();
}

void InspectPage::showTools() {
    gather_->setChecked(std::ranges::any_of(tray_->images(), [this](const Source& image) {
        return sameFrame(image, image_->current());
    }));
    sweepSlices_->setEnabled(isBrowsing() && image_->stack().size() > 1);
    sweepPanel_->setVisible(sweepSlices_->isEnabled() && sweepSlices_->isChecked());
}

bool InspectPage::sweepIsOfThisSeries() const {
    const auto swept = sweep_.firstImage() ? studies_.placeOf(sweep_.firstImage()) : std::nullopt;
    return swept && place_ && swept->series == place_->series;
}

void InspectPage::startSweep() {
    const std::optional<std::string> question = conversation_.askableQuestion();
    if (!question) {
        answer_->focusQuestion();
        return;
    }
    const Sources images = image_->forModel(image_->stack());
    std::vector<Sweep::Step> steps;
    for (const int slice : sweepPanel_->range()) {
        steps.push_back({slice, images.at(static_cast<std::size_t>(slice))});
    }
    sweep_.start(std::move(steps), *question, conversation_.protocol());
    sweepPanel_->setSeries(static_cast<int>(images.size()), true);
    image_->view().setFocus();
}

void InspectPage::warnOfMixedPatients() {
    if (studies_.spansPatients(tray_->images())) {
        tray_->setWarning(tr("These are of different patients."));
    }
}

void InspectPage::setIdentifiersHidden(bool hidden) {
    identifiersHidden_ = hidden;
    table_.setIdentifiersHidden(hidden);
    list_->listCollections();
    if (hidden) {
        list_->clearSearch();
    }
    browser_->setIdentifiersHidden(hidden);
    image_->setIdentifiersHidden(hidden);
    tags_->setIdentifiersHidden(hidden);
    conversation_.setIdentifiersHidden(hidden);
    showContext();
}

void InspectPage::step(int by) {
    isBrowsing() ? image_->step(by) : list_->step(by);
}

void InspectPage::stepSeries(int by) {
    if (isBrowsing()) {
        browser_->step(by);
    }
}

void InspectPage::focusSearch() {
    tabs_->setCurrentWidget(list_);
    list_->focusSearch();
}

void InspectPage::cancel() {
    conversation_.cancelAll();
    sweep_.stop();
    evidence_->stop();
    adviser_->stop();
}

std::optional<InspectPage::Sheet> InspectPage::sheet() const {
    if (!hasAnswer()) {
        return std::nullopt;
    }
    const CaseEntry& entry = *conversation_.current();
    const Findings& findings = entry.findings;
    const bool swept = sweepPanel_->isVisible() && sweep_.includes(conversation_.current());
    auto [draw, adjustment] = image_->picture(entry.source.images);
    QStringList caption{scopeOf(entry.source, studies_, std::nullopt), adjustment};
    if (const QList<Mark> marks = evidence_->marks();
        !marks.isEmpty() && entry.source.images.size() == 1 && !image_->showsModelView()) {
        draw = [marks, plain = std::move(draw)] { return marked(plain(), marks); };
        caption << evidence_->caption();
    }
    if (!entry.source.id.empty()) {
        caption.prepend(tr("%1, case %2.").arg(entry.collection, qString(entry.source.id)));
    }
    if (isBrowsing() && image_->stack().size() > 1) {
        caption.prepend(tr("Slice %1 of %2.").arg(image_->index() + 1).arg(image_->stack().size()));
    }
    return Sheet{{.imageCaption = caption.join(' ').simplified(),
                  .question = qString(entry.source.question),
                  .reference = qString(entry.source.reference.value_or("")),
                  .answerWithoutImage = qString(findings.withoutImage.value_or("")),
                  .model = qString(findings.model),
                  .settings = qString(findings.settings),
                  .evidence = *findings.shown(),
                  .grounds = Grounds(entry.source),
                  .risk = risk_->sentence(),
                  .profile = swept ? sweep_.profile() : Profile(),
                  .marks = adviser_->rows()},
                 std::move(draw)};
}

std::vector<AskedQuestion> InspectPage::ownQuestions() const {
    return ownQuestionsIn(table_.entries(), studies_);
}

} // namespace cebag::ui
