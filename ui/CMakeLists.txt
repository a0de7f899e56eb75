# Figures need no window, so the headless program can draw them too.
cebag_library(figures
  SOURCES figures/breakdown.cpp figures/case_figure.cpp figures/convert.cpp figures/figure.cpp
          figures/scales.cpp figures/theme.cpp figures/token_cells.cpp figures/token_chart.cpp
          figures/token_heatmap.cpp
  PUBLIC cebag_stats Qt6::Charts PRIVATE cebag_text Qt6::Svg)

cebag_library(ui
  SOURCES session/model_service.cpp session/preferences.cpp
          widgets/banner.cpp widgets/heatmap_view.cpp widgets/image_view.cpp widgets/labels.cpp
          inspect/answer_panel.cpp inspect/case_list.cpp inspect/case_table.cpp
          inspect/image_panel.cpp inspect/inspect_page.cpp inspect/thumbnails.cpp
          shell/exports.cpp shell/main_window.cpp shell/model_dialog.cpp shell/opening.cpp
          shell/protocol_dialog.cpp
  PUBLIC cebag_figures cebag_inference Qt6::Concurrent Qt6::Widgets PRIVATE cebag_runs)
set_target_properties(cebag_ui PROPERTIES AUTOMOC ON)
