#include "ui/viewer/image_panel.h"

#include "ui/figures/convert.h"
#include "ui/session/privacy.h"
#include "ui/viewer/image_view.h"
#include "ui/viewer/picture.h"
#include "ui/widgets/dialogs.h"

#include <QCheckBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QGridLayout>
#include <QMenu>
#include <QPlainTextEdit>
#include <QScrollBar>
#include <QStackedWidget>

namespace cebag::ui {

namespace {

/// The image at `index`, and then its neighbours, outwards.
Sources outwardsFrom(const Sources& stack, int index) {
    constexpr int reach = 100;
    Sources order{stack.at(static_cast<std::size_t>(index))};
    for (int distance = 1; distance <= reach; ++distance) {
        for (const int other : {index + distance, index - distance}) {
            if (other >= 0 && other < std::ssize(stack)) {
                order.push_back(stack[static_cast<std::size_t>(other)]);
            }
        }
    }
    return order;
}

} // namespace

ImagePanel::ImagePanel(std::shared_ptr<ImageCache> images)
    : images_(std::move(images)),
      pyramids_(images_),
      views_(new QStackedWidget),
      view_(new ImageView),
      modelView_(new ImageView),
      passage_(new QPlainTextEdit),
      place_(new QScrollBar),
      windowMenu_(new QMenu(tr("&Window"), this)),
      showModelView_(new QCheckBox(tr("What the model sees"))),
      giveWindow_(new QCheckBox(tr("Give the model my window"))) {
    showModelView_->setToolTip(tr("The image after the model's own windowing and resizing"));
    showModelView_->setEnabled(false);
    giveWindow_->setToolTip(
        tr("From the next question on. Otherwise the model gets the image's own "
           "window, however you adjust the view."));
    view_->setMessage(tr("Open a study or an image from the File menu, or drop one here."));
    modelView_->setAccessibleName(tr("Image as the model sees it"));
    place_->setAccessibleName(tr("Slice"));
    place_->setRange(0, 0);
    place_->setPageStep(1);
    place_->hide();
    views_->addWidget(view_);
    views_->addWidget(modelView_);
    passage_->setAccessibleName(tr("Evidence text"));
    passage_->setReadOnly(true);
    passage_->setTabChangesFocus(true);
    passage_->hide();
    addWindowMenu();

    auto* options = new QHBoxLayout;
    options->addWidget(showModelView_);
    options->addStretch();
    options->addWidget(giveWindow_);
    auto* layout = new QGridLayout(this);
    layout->setContentsMargins({});
    layout->setHorizontalSpacing(0);
    layout->addWidget(views_, 0, 0);
    layout->addWidget(place_, 0, 1);
    layout->addWidget(passage_, 1, 0, 1, 2);
    layout->addLayout(options, 2, 0, 1, 2);

    connect(showModelView_, &QCheckBox::toggled, this, &ImagePanel::showModelView);
    connect(giveWindow_, &QCheckBox::toggled, this, &ImagePanel::windowChanged);
    connect(view_, &ImageView::displayChanged, this, &ImagePanel::windowChanged);
    for (ImageView* view : {view_, modelView_}) {
        connect(view, &ImageView::stepWanted, this, &ImagePanel::step);
        view->addActions(keys());
    }
    connect(place_, &QScrollBar::valueChanged, this, [this] {
        showCurrent();
        Q_EMIT indexChanged();
        showModelView();
    });
    connect(&pyramids_, &Pyramids::decoded, this,
            [this](const Source& source, const Result<Pyramid>& pyramid) {
                if (source == current()) {
                    show(*view_, pyramid);
                }
            });
}

void ImagePanel::addWindowMenu() {
    windowMenu_->addAction(tr("The image's &own"), Qt::Key_0, view_,
                           [this] { view_->setWindow({}); });
    int key = Qt::Key_1;
    for (const Preset& preset : presets()) {
        windowMenu_->addAction(tr("%1: %2").arg(preset.name, describe(preset.window)), key++, view_,
                               [this, preset] { view_->setWindow(preset.window); });
    }
    windowMenu_->addAction(tr("&Type a window…"), Qt::Key_W, this, &ImagePanel::typeWindow);
    windowMenu_->addSeparator();
    windowMenu_->addAction(tr("&Invert"), Qt::Key_I, view_, &ImageView::invert);
    windowMenu_->addAction(tr("&Reset the view"), Qt::Key_Space, view_, &ImageView::reset);
    for (QAction* action : windowMenu_->actions()) {
        // Elsewhere these keys type, or press a button.
        action->setShortcutContext(Qt::WidgetShortcut);
    }
}

QList<QAction*> ImagePanel::keys() const {
    return windowMenu_->actions();
}

void ImagePanel::typeWindow() {
    const auto image = view_->image();
    if (!image) {
        return;
    }
    const WindowSetting now = view_->windowOnShow();
    auto* dialog = new QDialog(this);
    dialog->setWindowTitle(tr("Window"));
    auto* form = new QFormLayout(dialog);
    const auto box = [&](const QString& name, double least, double value) {
        auto* number = new QDoubleSpinBox;
        number->setDecimals(now.width >= 16 ? 0 : 3);
        number->setRange(least, 1e9);
        number->setValue(value);
        number->setSuffix(qString(image->unit.empty() ? "" : ' ' + image->unit));
        form->addRow(name, number);
        return number;
    };
    const QDoubleSpinBox* width = box(tr("&Width"), now.width >= 16 ? 1 : 0.001, now.width);
    const QDoubleSpinBox* level = box(tr("&Level"), -1e9, now.level);
    form->addRow(buttonsFor(dialog, QDialogButtonBox::Ok | QDialogButtonBox::Cancel));
    connect(dialog, &QDialog::accepted, view_,
            [=, this] { view_->setWindow({{width->value(), level->value()}}); });
    present(dialog);
}

int ImagePanel::index() const {
    return place_->value();
}

Source ImagePanel::current() const {
    return stack_.empty() ? nullptr : stack_.at(static_cast<std::size_t>(index()));
}

void ImagePanel::setIndex(int index) {
    place_->setValue(index);
}

void ImagePanel::setStack(Sources stack, int index, Sources upcoming) {
    const Source before = current();
    stack_ = std::move(stack);
    upcoming_ = std::move(upcoming);
    const QSignalBlocker quiet(place_);
    place_->setRange(0, std::max(0, static_cast<int>(stack_.size()) - 1));
    place_->setValue(index);
    place_->setVisible(stack_.size() > 1);
    if (!before || !current() || !sameFrame(before, current())) {
        view_->reset();
        modelView_->setMessage({});
    }
    showCurrent();
}

void ImagePanel::showCurrent() {
    if (stack_.empty()) {
        view_->setMessage({});
        return;
    }
    view_->setImage(pyramids_.find(current()));
    Sources wanted = outwardsFrom(stack_, index());
    wanted.insert(wanted.end(), upcoming_.begin(), upcoming_.end());
    pyramids_.want(std::move(wanted));
}

void ImagePanel::show(ImageView& view, const Result<Pyramid>& pyramid) const {
    if (pyramid.ok()) {
        view.setImage(pyramid.value());
    } else {
        const Error error = identifiersHidden_ ? withoutNames() : pyramid.error();
        view.setMessage(qString(error.cause() + "\n\n" + error.nextStep()));
    }
}

void ImagePanel::setCaptions(const QString& left, const QString& right) {
    view_->setCaptions(left, right);
    rightCaption_ = right;
    captionModelView();
}

void ImagePanel::setPassage(const QString& text) {
    const QString shown =
        identifiersHidden_ ? tr("The evidence is hidden, since it may name a patient.") : text;
    if (passage_->toPlainText() != shown) {
        passage_->setPlainText(shown);
    }
    const bool alone = stack_.empty() && !text.isEmpty();
    passage_->setVisible(!text.isEmpty());
    passage_->setMaximumHeight(alone ? QWIDGETSIZE_MAX : 6 * fontMetrics().lineSpacing());
    for (QWidget* widget : std::initializer_list<QWidget*>{views_, showModelView_, giveWindow_}) {
        widget->setVisible(!alone);
    }
}

void ImagePanel::captionModelView() {
    QStringList lines{tr("As the model sees it")};
    if (ct_) {
        const QStringList colours{tr("Red"), tr("Green"), tr("Blue")};
        for (const auto& [low, high] : ct_->ranges) {
            lines << tr("%1: %2 to %3 HU")
                         .arg(colours.at(lines.size() - 1), formatNumber(low, 0),
                              formatNumber(high, 0));
        }
    }
    modelView_->setCaptions(lines.join('\n'), rightCaption_);
}

void ImagePanel::setIdentifiersHidden(bool hidden) {
    identifiersHidden_ = hidden;
    showCurrent();
    showModelView();
}

Sources ImagePanel::forModel(Sources images) const {
    if (giveWindow_->isChecked() && view_->display().window) {
        for (Source& image : images) {
            image = withWindow(image, view_->display().window);
        }
    }
    return images;
}

void ImagePanel::setModelImages(Sources images) {
    if (!sameImages(std::exchange(modelImages_, std::move(images)), modelImages_) ||
        !modelView_->image()) {
        showModelView();
    }
}

void ImagePanel::setRecipe(std::optional<ImageRecipe> recipe, Protocol protocol) {
    recipe_ = recipe;
    protocol_ = std::move(protocol);
    showModelView_->setEnabled(recipe_.has_value());
    showModelView();
}

void ImagePanel::toggleModelView() {
    showModelView_->click();
}

bool ImagePanel::showsModelView() const {
    return recipe_ && showModelView_->isChecked();
}

void ImagePanel::showModelView() {
    const int number = modelViews_.next();
    views_->setCurrentWidget(showsModelView() ? modelView_ : view_);
    modelView_->setMessage({});
    const auto source = std::ranges::find_if(modelImages_, [this](const Source& image) {
        return current() && sameFrame(image, current());
    });
    if (!recipe_ || !showsModelView() || source == modelImages_.end()) {
        return;
    }
    // Images that were stepped past before their turn came are not worth resizing.
    pool_.clear();
    const auto make = [images = images_, source = *source, protocol = protocol_,
                       recipe = *recipe_] {
        const std::shared_ptr<const Image> image = images->get(source);
        return std::pair(
            pyramidOf(std::make_shared<const Image>(modelsView(*image, recipe, protocol))),
            ctWindowsFor(*image, recipe, protocol));
    };
    const auto done = [this, number](const Result<decltype(make())>& made) {
        if (modelViews_.is(number)) {
            ct_ = made.ok() ? made.value().second : std::nullopt;
            captionModelView();
            show(*modelView_, attempt([&] { return made.value().first; }));
        }
    };
    inBackground(this, make, done, &pool_);
}

std::pair<std::function<QImage()>, QString> ImagePanel::picture(const Sources& images) const {
    if (images.empty()) {
        return std::pair([] { return QImage(); }, QString());
    }
    const std::optional<ImageRecipe> recipe = showsModelView() ? recipe_ : std::nullopt;
    const Display display = recipe ? Display() : view_->display();
    const auto draw = [=, cache = images_, protocol = protocol_] {
        std::vector<std::shared_ptr<const Image>> decoded;
        for (const Source& source : images) {
            decoded.push_back(cache->get(source));
            if (recipe) {
                decoded.back() =
                    std::make_shared<const Image>(modelsView(*decoded.back(), *recipe, protocol));
            }
        }
        return pictureOf(decoded, display);
    };
    const std::shared_ptr<const Image> onShow = view_->image();
    const bool inColours =
        recipe_ && onShow && !images.front()->window && ctWindowsFor(*onShow, *recipe_, protocol_);
    const bool asSeen = !inColours && !display.inverted &&
                        (!display.window || display.window == images.front()->window);
    if (recipe) {
        return {draw, tr("Shown as prepared for the model.")};
    }
    return {draw,
            asSeen ? QString() : tr("Adjusted for display; the model did not see it this way.")};
}

} // namespace cebag::ui
