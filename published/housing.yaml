citation: >-
  An introductory article's k-means example on the census blocks of Pace and Barry (1997). It names no
  scaling; the figures are for z-scores, computed with scikit-learn 1.9.

segments:
  north: &north {longitude: -121.73, latitude: 37.98, median_income: 3.62}
  south: &south {longitude: -117.99, latitude: 33.97, median_income: 3.23}
  high income: &high_income {longitude: -118.53, latitude: 34.29, median_income: 7.36}

figures:
  - label: Rows fitted
    measure: rows/{}
    values: {fitted: 20640}
  - label: SSE, k = {}
    measure: sweep/kmeans/sse/{}
    values: {2: 26861.0, 3: 18986.7, 4: 14547.4}
    within_percent: 0.05
    lower_is_fine: true
  - label: "Size, {}"
    measure: segment/{}/size
    values: {north: 8362, south: 9882, high income: 2396}
    within_percent: 2
  - label: "Mean {}, north"
    measure: segment/north/{}
    values: *north
    within: 0.05
  - label: "Mean {}, south"
    measure: segment/south/{}
    values: *south
    within: 0.05
  - label: "Mean {}, high income"
    measure: segment/high income/{}
    values: *high_income
    within: 0.05

claims:
  - says: Incomes are more spread out in the north than in the southern cluster.
    holds: true
    tests:
      - [segment/north/spread/median_income, ">", segment/south/spread/median_income]
    finding: >-
      Their standard deviations are {0} and {1}.
  - says: The high-income cluster lies in the south, around Los Angeles.
    holds: true
    tests:
      - [segment/high income/latitude, "<", mean/latitude]
    finding: >-
      Its mean latitude is {0}, against {1} for all blocks.
