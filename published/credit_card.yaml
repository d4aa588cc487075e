citation: >-
  Luis Caballero's comparison of k-means, agglomerative clustering and DBSCAN. The figures follow that
  program's steps, computed with scikit-learn 1.9 and SciPy 1.17.

segments:
  cash users: &cash_users {BALANCE: 2847.89, PURCHASES: 240.54, CASH_ADVANCE: 2348.87, CREDIT_LIMIT: 4938.92}
  modest users: &modest_users {BALANCE: 620.88, PURCHASES: 376.63, CASH_ADVANCE: 206.43, CREDIT_LIMIT: 2935.89}
  large buyers: &large_buyers {BALANCE: 1350.94, PURCHASES: 2162.75, CASH_ADVANCE: 311.84, CREDIT_LIMIT: 5624.86}

figures:
  - label: Rows fitted
    measure: rows/{}
    values: {fitted: 7649}
  - label: Share of all {} that cleaning leaves out
    measure: left_out/{}
    values: {PURCHASES: 0.40}
    within: 0.005
  - label: k-means SSE, k = {}
    measure: sweep/kmeans/sse/{}
    values: {1: 130033.0, 2: 104702.5, 3: 88849.8, 4: 78919.6, 5: 72989.2, 6: 68502.8, 7: 64223.8, 8: 61283.2, 9: 58664.6, 10: 56487.9}
    within_percent: 0.05
    lower_is_fine: true
  - label: k-means silhouette, k = {}
    measure: sweep/kmeans/silhouette/{}
    values: {2: 0.204, 3: 0.212, 4: 0.185, 5: 0.184, 6: 0.192, 7: 0.202, 8: 0.200, 9: 0.197, 10: 0.189}
    within: 0.005
  - label: Ward SSE, k = {}
    measure: sweep/ward/sse/{}
    values: {1: 130033.0, 2: 112402.8, 3: 97144.2, 4: 91225.0, 5: 85583.4, 6: 80337.5, 7: 76103.7, 8: 72074.9, 9: 69376.2, 10: 67088.1}
    within: 0.1
  - label: Ward silhouette, k = {}
    measure: sweep/ward/silhouette/{}
    values: {2: 0.2366, 3: 0.1899, 4: 0.1720, 5: 0.1038, 6: 0.1077, 7: 0.1158, 8: 0.1084, 9: 0.1119, 10: 0.1151}
    within: 0.0001
  - label: Height of Ward's merge {} from the top
    measure: tree/ward/height/{}
    values: {1: 187.78, 2: 174.69, 3: 108.80}
    within: 0.01
  - label: Clusters at Ward's longest gap
    measure: tree/ward/{}
    values: {longest_gap_k: 3}
  - label: Variance in principal component {}
    measure: variance/{}
    values: {1: 0.289, 2: 0.211}
    within: 0.001
  - label: "DBSCAN at eps 0.6, min_samples 25: {}"
    measure: dbscan/0.6/25/{}
    values: {clusters: 4, noise: 6984}
  - label: "DBSCAN at eps 0.6, min_samples 25: size of cluster {}"
    measure: dbscan/0.6/25/{}
    values: {1: 498, 2: 98, 3: 43, 4: 26}
    within: 5
  - label: "DBSCAN at eps 0.6, min_samples 25: {}"
    measure: dbscan/0.6/25/{}
    values: {silhouette: -0.26}
    within: 0.005
  - label: "DBSCAN at eps 1.4, min_samples 19: {}"
    measure: dbscan/1.4/19/{}
    values: {clusters: 2, noise: 3047}
  - label: "DBSCAN at eps 1.4, min_samples 19: size of cluster {}"
    measure: dbscan/1.4/19/{}
    values: {1: 4580, 2: 22}
    within: 5
  - label: "DBSCAN at eps 1.4, min_samples 19: {}"
    measure: dbscan/1.4/19/{}
    values: {silhouette: 0.115}
    within: 0.005
  - label: "Size, {}"
    measure: segment/{}/size
    values: {cash users: 1722, modest users: 4375, large buyers: 1552}
    within: 15
  - label: "Mean {}, cash users"
    measure: segment/cash users/{}
    values: *cash_users
    within_percent: 2
  - label: "Mean {}, modest users"
    measure: segment/modest users/{}
    values: *modest_users
    within_percent: 2
  - label: "Mean {}, large buyers"
    measure: segment/large buyers/{}
    values: *large_buyers
    within_percent: 2
  - label: "Median share of the credit limit in use, {}"
    measure: segment/{}/median_ratio/BALANCE/CREDIT_LIMIT
    values: {cash users: 0.64, modest users: 0.12, large buyers: 0.19}
    within: 0.01

claims:
  - says: K-means has a lower SSE than Ward at every k from 2.
    holds: true
    tests:
      - [sweep/kmeans/sse/2, "<", sweep/ward/sse/2]
      - [sweep/kmeans/sse/3, "<", sweep/ward/sse/3]
      - [sweep/kmeans/sse/4, "<", sweep/ward/sse/4]
      - [sweep/kmeans/sse/5, "<", sweep/ward/sse/5]
      - [sweep/kmeans/sse/6, "<", sweep/ward/sse/6]
      - [sweep/kmeans/sse/7, "<", sweep/ward/sse/7]
      - [sweep/kmeans/sse/8, "<", sweep/ward/sse/8]
      - [sweep/kmeans/sse/9, "<", sweep/ward/sse/9]
      - [sweep/kmeans/sse/10, "<", sweep/ward/sse/10]
    finding: >-
      At k = 3 it is {2} against {3}.
  - says: K-means has a higher silhouette than Ward at every k from 3.
    holds: true
    tests:
      - [sweep/kmeans/silhouette/3, ">", sweep/ward/silhouette/3]
      - [sweep/kmeans/silhouette/4, ">", sweep/ward/silhouette/4]
      - [sweep/kmeans/silhouette/5, ">", sweep/ward/silhouette/5]
      - [sweep/kmeans/silhouette/6, ">", sweep/ward/silhouette/6]
      - [sweep/kmeans/silhouette/7, ">", sweep/ward/silhouette/7]
      - [sweep/kmeans/silhouette/8, ">", sweep/ward/silhouette/8]
      - [sweep/kmeans/silhouette/9, ">", sweep/ward/silhouette/9]
      - [sweep/kmeans/silhouette/10, ">", sweep/ward/silhouette/10]
    finding: >-
      At k = 3 it is {0} against {1}.
  - says: No DBSCAN setting describes the data well.
    holds: true
    tests:
      - [dbscan/best_silhouette, "<", sweep/kmeans/silhouette/3]
    finding: >-
      The best silhouette with two or more clusters is {0}, against {1} for k-means.
  - says: Two principal components hold most of the variance.
    holds: false
    tests:
      - [variance/1+2, ">", 0.6]
    finding: >-
      They hold {percent[0]}, so the map hides as much as it shows.
  - says: A high balance is spare cash, so those holders should get investment offers.
    holds: false
    tests:
      - [segment/cash users/median_ratio/BALANCE/CREDIT_LIMIT, "<", segment/modest users/median_ratio/BALANCE/CREDIT_LIMIT]
      - [segment/cash users/PRC_FULL_PAYMENT, ">", mean/PRC_FULL_PAYMENT]
      - [segment/cash users/MINIMUM_PAYMENTS, "<", mean/MINIMUM_PAYMENTS]
    finding: >-
      The balance is debt. These holders use a median {percent[0]} of their credit limit (modest users:
      {percent[1]}), pay in full {percent[2]} of the time (average: {percent[3]}), and have minimum payments of {4}
      (average: {5}).
