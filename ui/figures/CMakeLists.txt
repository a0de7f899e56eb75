# Figures need no window, so the headless program can draw them too.
cebag_library(figures
  SOURCES breakdown.cpp case_figure.cpp chart_style.cpp convert.cpp figure.cpp plot_chart.cpp
          plot_figure.cpp profile_chart.cpp report_files.cpp scales.cpp series_style.cpp theme.cpp
          token_cells.cpp token_chart.cpp token_heatmap.cpp
  PUBLIC cebag_report cebag_stats Qt6::Charts
  PRIVATE cebag_exchange cebag_files cebag_text Qt6::Svg)
