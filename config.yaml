# Each study is a table and its settings; docs/configuration.md lists them all.
# To add your own, put a file in data/customers/ and write:
#   customers:
#     data: data/customers

# The papers' data are public, so their studies withhold nothing (report.min_rows: 1).

studies:
  bank:
    title: Branding of banks
    source: Course data from Great Learning, as used in Prashanth Ashok's k-means article.
    data: data/bank
    download:
      file: bank.csv
      url: https://raw.githubusercontent.com/Harinithidevi/PGPDSBA/59a737f61e1a86f7c5c2da372a938816a3fe9936/Data%20Mining/Clustering/bank.csv
      sha256: ddaaf2a22d6a51497fd194e887fee1bb1d334176e1c45a6b8ef03fff55bf6fe3
    published: published/bank.yaml
    report: {min_rows: 1}
    columns: {id: Bank}
    clean:
      outliers: {method: none}
    scale: {method: zscore, transform: none}
    # Many solutions lie within 0.05% of the best here, and their sizes differ.
    fit: {method: kmeans, k: 4, starts: 1000}
    profile:
      labels:
        DD: demand drafts
        Withdrawals: withdrawals
        Deposits: deposits
        Branch Area in sqft: area (sq ft)
        avg daily walkins: daily walk-ins
      amounts: [Deposits, Withdrawals, DD]
      personas:
        - name: Quiet branches
          high: [Deposits]
          low: [avg daily walkins, DD, Withdrawals]
          action: Bring more people through the door, and meet them with deposit schemes.
        - name: Money going out
          high: [Withdrawals]
          low: [Deposits, DD]
          action: Launch new deposit schemes, since withdrawals run far ahead of deposits.
        - name: Small and busy
          high: [avg daily walkins]
          low: [Branch Area in sqft]
          action: Improve the premises, and use the footfall to cross-sell.
        - name: Draft specialists
          high: [DD]
          low: [Deposits]
          action: Build offers around demand drafts, and promote deposits to those who buy them.

  credit_card:
    title: Credit-card holders
    source: Credit Card Dataset for Clustering, by Arjun Bhasin (Kaggle, CC0), as used by Luis Caballero.
    data: data/credit_card
    download:
      file: CC GENERAL.csv
      url: https://raw.githubusercontent.com/ViniciusNalaSantos/ML_ClusterAlgoritm/457e608087ef50f272db190e235943a82b99e48d/CC%20GENERAL.csv
      sha256: 29eea6389837c40fd760c927b5782563edeff55a37824598489716bdb3563be1
    published: published/credit_card.yaml
    report: {min_rows: 1}
    columns: {id: CUST_ID}
    clean:
      blanks: drop
      outliers:
        method: percentile
        threshold: 98
        side: upper
        action: drop
        columns: [BALANCE, PURCHASES, ONEOFF_PURCHASES, INSTALLMENTS_PURCHASES, CASH_ADVANCE,
                  CASH_ADVANCE_TRX, PURCHASES_TRX, CREDIT_LIMIT, PAYMENTS, MINIMUM_PAYMENTS]
    scale: {method: zscore, transform: none}
    sweep:
      methods: [kmeans, ward, dbscan]
      eps: [0.4, 0.6, 0.8, 1.0, 1.2, 1.4, 1.6, 1.8]
      min_samples: [17, 19, 21, 23, 25, 27, 29, 31, 33]
    fit: {method: kmeans, k: 3, starts: 60}
    profile:
      labels:
        CASH_ADVANCE: cash advances
        CASH_ADVANCE_TRX: number of cash advances
        PURCHASES_TRX: number of purchases
        PURCHASES_FREQUENCY: purchase frequency
        ONEOFF_PURCHASES: one-off purchases
        ONEOFF_PURCHASES_FREQUENCY: one-off purchase frequency
        INSTALLMENTS_PURCHASES: instalment purchases
        PURCHASES_INSTALLMENTS_FREQUENCY: instalment frequency
        PRC_FULL_PAYMENT: share paid in full
      amounts: [PURCHASES, CASH_ADVANCE, BALANCE]
      personas:
        - name: Cash borrowers
          high: [CASH_ADVANCE, BALANCE]
          low: [PURCHASES]
          action: Offer a cheaper instalment loan or a repayment plan, and watch for signs of strain.
          note: >-
            The article advises investment offers. The data do not support that: the balance is debt,
            not spare cash.
        - name: Light users
          low: [BALANCE, PURCHASES, CASH_ADVANCE]
          action: Make small, recurring offers that turn the card into a habit.
        - name: Big spenders
          high: [PURCHASES, PURCHASES_FREQUENCY]
          action: Make mid- and high-priced offers.

  housing:
    title: California housing, 1990
    source: Census blocks from Pace and Barry (1997), in Aurélien Géron's edition.
    data: data/housing
    download:
      file: housing.csv
      url: https://raw.githubusercontent.com/ageron/handson-ml2/1e2115277b50f6c584cd668fa30e3af309a5b136/datasets/housing/housing.csv
      sha256: 8a3727f4cf54ac1a327f69b1d5b4db54c5834ea81c6e4efc0d163300022a685e
    published: published/housing.yaml
    report: {min_rows: 1}
    columns:
      features: [longitude, latitude, median_income]
    clean:
      outliers: {method: none}
    scale: {method: zscore, transform: none}
    fit: {method: kmeans, k: 3, starts: 60}
    profile:
      longitude: longitude
      latitude: latitude
      amounts: [population, households]
      personas:
        - {name: The north, high: [latitude], low: [longitude]}
        - {name: "The south, lower income", low: [latitude, median_income]}
        - {name: High income, high: [median_income]}

  blobs:
    title: Four blobs, the textbook case
    source: Generated by scikit-learn's make_blobs, as in KeytoDataScience's k-means article.
    data: data/blobs
    simulate: blobs
    published: published/blobs.yaml
    report: {min_rows: 1}
    clean:
      outliers: {method: none}
    scale: {method: zscore, transform: none}
    fit: {method: kmeans}

  demo:
    title: Card holders, month by month
    source: Generated by Segmentry, with planted segments.
    data: data/demo
    simulate: card_holders
    profile:
      amounts: [purchases, cash_advances, balance]
      personas:
        - name: Occasional users
          low: [purchases, balance, credit_limit]
          action: Remind them of the card with a small reward for regular use.
        - name: Everyday spenders
          high: [purchase_count, share_paid_in_full]
          low: [balance]
          action: Keep them with cashback on groceries and fuel.
        - name: Cash borrowers
          high: [cash_advances, balance]
          action: Offer a cheaper instalment loan.
        - name: Premium spenders
          high: [purchases, payments, credit_limit]
          action: Invite them to the travel card.

  orders:
    title: A shop's order lines
    source: Generated by Segmentry, with returns and guests.
    data: data/orders
    simulate: orders
