citation: >-
  KeytoDataScience's k-means example. The figures were computed with scikit-learn 1.9.


figures:
  - label: SSE, k = {}
    measure: sweep/kmeans/sse/{}
    values: {1: 400.000, 2: 171.897, 3: 82.484, 4: 25.632, 5: 22.373}
    within_percent: 0.05
    lower_is_fine: true
  - label: Silhouette, k = {}
    measure: sweep/kmeans/silhouette/{}
    values: {4: 0.7155}
    within: 0.0001
  - label: "Share of the rows in the {} cluster"
    measure: sweep/kmeans/{}_share/4
    values: {smallest: 0.25, largest: 0.25}

claims:
  - says: The elbow is at k = 4.
    holds: true
    tests:
      - [recommended_k, "=", 4]
      - [sweep/kmeans/sse_fall/4, ">", sweep/kmeans/sse_fall/5]
    finding: >-
      The SSE falls by {2} on the way to 4, and by only {3} on the way to 5.
