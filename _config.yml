title: Bounded Agents
author: The Bounded Agents developers
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [".*", _build, node_modules, tests, work, "**.ipynb_checkpoints"]

execute:
  # tools/book.py runs the notebooks, side by side, and draws the sliders' frames.
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [dollarmath, amsmath]

sphinx:
  extra_extensions: [sphinx.ext.autodoc, sphinx-mathjax-offline]
  local_extensions:
    tools.book: .
  config:
    html_static_path: [tools/static]
    templates_path: [tools/templates]
    html_context: {default_mode: auto}
    html_copy_source: false
    copybutton_prompt_text: '>>> |\.\.\. ?'
    copybutton_prompt_is_regexp: true
    html_theme_options:
      # Without this the theme shows two search bars and its sidebar button is dead.
      navbar_persistent: []
      use_download_button: false
      home_page_in_toc: true
      logo: {text: Bounded Agents}
    default_role: literal
    autodoc_member_order: bysource
    autodoc_typehints: none
    add_module_names: true
    toc_object_entries: false
    myst_heading_anchors: 3
    nb_code_prompt_show: "Show the code"
    nb_code_prompt_hide: "Hide the code"
    nb_output_stderr: error
