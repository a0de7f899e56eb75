#pragma once

#include "core/inference/protocol.h"
#include "ui/session/background.h"
#include "ui/viewer/pyramids.h"

#include <QWidget>

#include <optional>

class QAction;
class QCheckBox;
class QMenu;
class QPlainTextEdit;
class QScrollBar;
class QStackedWidget;

namespace cebag::ui {

class ImageView;

/// A stack of images, one at a time: a series, or the images of one case. It can show instead what
/// the model sees of the current one.
class ImagePanel : public QWidget {
    Q_OBJECT

public:
    explicit ImagePanel(std::shared_ptr<ImageCache> images);

    /// The old image goes at once, so that it never stands beside another case's answer. The view
    /// is reset unless the current image stays. `upcoming` is decoded ahead.
    void setStack(Sources stack, int index, Sources upcoming = {});
    /// The images of the answer on show, or else of the next one.
    void setModelImages(Sources images);
    /// Empty while no model is loaded.
    void setRecipe(std::optional<ImageRecipe> recipe, Protocol protocol);
    /// A case's evidence, under its images or in their place; empty for none.
    void setPassage(const QString& text);
    void setCaptions(const QString& left, const QString& right);
    void setIdentifiersHidden(bool hidden);

    const Sources& stack() const { return stack_; }
    int index() const;
    /// Null while the stack is empty.
    Source current() const;
    void setIndex(int index);
    void step(int by) { setIndex(index() + by); }

    /// The images as the user wants the model to get them.
    Sources forModel(Sources images) const;

    ImageView& view() const { return *view_; }
    QMenu* windowMenu() const { return windowMenu_; }
    /// The keys that work on the image. Other widgets may take them too.
    QList<QAction*> keys() const;
    void toggleModelView();
    bool showsModelView() const;

    /// Work for any thread that draws the images as they are displayed, and how that differs from
    /// the images as they were opened.
    std::pair<std::function<QImage()>, QString> picture(const Sources& images) const;

Q_SIGNALS:
    /// The user has moved along the stack.
    void indexChanged();
    /// The display has changed, or forModel() may give something else.
    void windowChanged();

private:
    void addWindowMenu();
    void typeWindow();
    void showCurrent();
    void showModelView();
    void captionModelView();
    void show(ImageView& view, const Result<Pyramid>& pyramid) const;

    std::shared_ptr<ImageCache> images_;
    Pyramids pyramids_;
    Sources stack_;
    Sources upcoming_;
    Sources modelImages_;
    std::optional<ImageRecipe> recipe_;
    Protocol protocol_;
    std::optional<CtWindows> ct_; ///< Of the model's view that is on show.
    QString rightCaption_;
    bool identifiersHidden_ = false;
    Latest modelViews_;
    QStackedWidget* views_;
    ImageView* view_;
    ImageView* modelView_;
    QPlainTextEdit* passage_;
    QScrollBar* place_;
    QMenu* windowMenu_;
    QCheckBox* showModelView_;
    QCheckBox* giveWindow_;
    QThreadPool pool_;
};

} // namespace cebag::ui
