citation: >-
  Prashanth Ashok's k-means article for Great Learning, and its course notebook. The best-of-many SSEs
  and their silhouettes were computed with scikit-learn 1.9.

segments:
  quiet: &quiet {DD: 169.04, Withdrawals: 93.87, Deposits: 97.32, Branch Area in sqft: 2995.21, avg daily walkins: 495.54}
  withdrawal-heavy: &withdrawal_heavy {DD: 177.95, Withdrawals: 194.04, Deposits: 73.32, Branch Area in sqft: 3022.28, avg daily walkins: 580.08}
  small and busy: &small_and_busy {DD: 278.96, Withdrawals: 192.04, Deposits: 89.26, Branch Area in sqft: 2595.46, avg daily walkins: 693.76}
  draft-heavy: &draft_heavy {DD: 290.88, Withdrawals: 105.22, Deposits: 72.66, Branch Area in sqft: 3115.76, avg daily walkins: 601.39}

figures:
  - label: Rows fitted
    measure: rows/{}
    values: {fitted: 515}
  - label: WSS in the course notebook, k = {}
    measure: sweep/kmeans/sse/{}
    values: {1: 2575.000, 2: 1943.853, 3: 1593.912, 4: 1375.493, 5: 1220.369, 6: 1120.495, 7: 1024.270, 8: 940.376, 9: 882.668, 10: 836.970}
    within_percent: 0.05
    lower_is_fine: true
  - label: Best SSE of many starts, k = {}
    measure: sweep/kmeans/sse/{}
    values: {1: 2575.000, 2: 1943.131, 3: 1593.896, 4: 1375.386, 5: 1219.893, 6: 1114.020, 7: 1021.088, 8: 940.067, 9: 880.043, 10: 832.351}
    within_percent: 0.05
    lower_is_fine: true
  - label: Silhouette, k = {}
    measure: sweep/kmeans/silhouette/{}
    values: {2: 0.2218, 3: 0.2198, 4: 0.2272, 5: 0.2311, 6: 0.2202, 7: 0.2200, 8: 0.2236, 9: 0.2220, 10: 0.2160}
    within: 0.005
  - label: "Size, {}"
    measure: segment/{}/size
    values: {quiet: 97, withdrawal-heavy: 149, small and busy: 130, draft-heavy: 139}
    within: 3
  - label: "Mean {}, quiet"
    measure: segment/quiet/{}
    values: *quiet
    within_percent: 1
  - label: "Mean {}, withdrawal-heavy"
    measure: segment/withdrawal-heavy/{}
    values: *withdrawal_heavy
    within_percent: 1
  - label: "Mean {}, small and busy"
    measure: segment/small and busy/{}
    values: *small_and_busy
    within_percent: 1
  - label: "Mean {}, draft-heavy"
    measure: segment/draft-heavy/{}
    values: *draft_heavy
    within_percent: 1

claims:
  - says: Among k = 2 to 4, the silhouette is highest at 4.
    holds: true
    tests:
      - [sweep/kmeans/silhouette/4, ">", sweep/kmeans/silhouette/3]
      - [sweep/kmeans/silhouette/4, ">", sweep/kmeans/silhouette/2]
    finding: >-
      It is {0} at 4, {1} at 3 and {3} at 2.
  - says: The silhouette is highest at k = 4.
    holds: false
    tests:
      - [sweep/kmeans/silhouette/4, ">", sweep/kmeans/silhouette/5]
    finding: >-
      It is higher at 5 ({1}) than at 4 ({0}).
  - says: The draft-heavy branches have high withdrawals.
    holds: false
    tests:
      - [segment/draft-heavy/Withdrawals, ">", mean/Withdrawals]
    finding: >-
      Their withdrawals, {0}, are below the average of {1}.
  - says: Two clusters are both small and busy.
    holds: false
    tests:
      - [segments/high/avg daily walkins/low/Branch Area in sqft, "=", 2]
    finding: >-
      Only {0} has both less floor area and more walk-ins than the average.
