# Figures need no window, so the headless program can draw them too.
cebag_library(figures
  SOURCES breakdown.cpp case_figure.cpp chart_style.cpp convert.cpp figure.cpp profile_chart.cpp
          scales.cpp theme.cpp token_cells.cpp token_chart.cpp token_heatmap.cpp
  PUBLIC cebag_stats Qt6::Charts PRIVATE cebag_text Qt6::Svg)
