# Publishes the book. In the repository's settings, set Pages' source to "GitHub Actions".
name: Publish the book

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read
  pages: read

concurrency:
  group: pages
  cancel-in-progress: false

env:
  CHAPTERS: ${{ vars.CHAPTERS }}
  SOLUTIONS: ${{ vars.SOLUTIONS }}

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - id: pages
        uses: actions/configure-pages@v6
      # For a course, set the repository's variables CHAPTERS and SOLUTIONS.
      - run: make book
        env:
          BOOK_URL: ${{ steps.pages.outputs.base_url }}
      - name: Draw in the page, with matplotlib from Pyodide's own host
        run: .venv/bin/pytest -q tests/book/test_figures_in_the_page.py ${{ vars.CHAPTERS && '-k slider' || '' }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
